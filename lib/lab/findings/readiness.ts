import { TimeoutError, withTimeout } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { failed, type Finding, type Verdict } from '.';

export interface Check {
  readonly name: string;
  readonly run: () => Verdict | Promise<Verdict>;
  /** For an error that brings no remedy of its own. */
  readonly remedy: string;
}

export const DEADLINE_MS = 45_000;

/** Runs checks side by side. Whatever one throws becomes its verdict. */
export function examine(
  place: string,
  checks: readonly Check[],
  deadlineMs = DEADLINE_MS,
): Promise<Finding[]> {
  return Promise.all(
    checks.map(async ({ name, run, remedy }) => {
      const verdict = await within(deadlineMs, run).catch((error: unknown) => verdictOn(error, remedy));
      return { place, check: name, ...verdict };
    }),
  );
}

export function within<T>(ms: number, work: () => T | Promise<T>): Promise<T> {
  return withTimeout(async () => work(), ms).catch((error: unknown) => {
    throw error instanceof TimeoutError ? new Error(`no answer in ${ms / 1000} s`) : error;
  });
}

function verdictOn(error: unknown, otherwise: string): Verdict {
  const [detail = '', remedy = otherwise] = (messageOf(error) || String(error)).split(/\n\s*Remedy: /);
  return failed(detail, remedy);
}
