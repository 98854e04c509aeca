import { mapValues } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { redact } from '../../base/secrets';
import { SshError, type SshFailure } from '../../clients/ssh/errors';
import type { Plan } from '../../model/plan/types';
import { InstanceError } from '../access/instance-faults';
import { remedyFor } from '../access/remedies';

export interface Verdict {
  /** A check that could not be made is `skipped`, never `passed`. */
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly detail?: string;
  readonly cause?: SshFailure;
  readonly remedy?: string;
  /** The place that is at fault, where that is not the one at which the check was made. */
  readonly culprit?: string;
  /** Set on a skipped check that cannot be made even in a sound lab. It does not keep the lab from being verified. */
  readonly excused?: true;
}

export interface Finding extends Verdict {
  /** A host, or a security group. */
  readonly place: string;
  readonly check: string;
}

/** Checks by name, all of one place. */
export type Checks = Readonly<Record<string, () => Promise<Verdict>>>;

export const passed = (detail?: string): Verdict => ({ status: 'passed', detail });
export const skipped = (detail: string): Verdict => ({ status: 'skipped', detail: redact(detail) });
export const failed = (detail: string, remedy: string): Verdict => ({
  status: 'failed',
  detail: redact(detail),
  remedy,
});

/** Passes, with `detail`, only if there is no fault. */
export function judged(
  faults: string | readonly string[] | undefined,
  remedy: string,
  detail?: string,
): Verdict {
  const found = [faults ?? []].flat();
  return found.length === 0 ? passed(detail) : failed(found.join('; '), remedy);
}

/** Says what is broken, or nothing. */
export type FindBreakage = () => Promise<string | undefined>;

/** One fault fails one check, so these are skipped while what they rely on is broken. */
export function relyingOn(fault: FindBreakage, checks: Checks): Checks {
  return mapValues(checks, (run) => async () => {
    const reason = await fault();
    return reason === undefined ? run() : skipped(reason);
  });
}

/** Runs checks side by side. Whatever one throws becomes its verdict. */
export function runChecks(plan: Plan, place: string, checks: Checks): Promise<Finding[]> {
  return Promise.all(
    Object.entries(checks).map(async ([check, run]) => ({
      place,
      check,
      ...(await run().catch((error: unknown) => verdictOn(error, plan, place))),
    })),
  );
}

function verdictOn(error: unknown, plan: Plan, place: string): Verdict {
  if (!(error instanceof SshError)) return failed(messageOf(error), 'mend that, then verify again');
  // The host that is to blame reports the failure itself.
  if (error.host !== place) return skipped(`${error.host} failed (${error.failure})`);
  const remedy = error instanceof InstanceError ? error.remedy : remedyFor(plan, error);
  return { ...failed(error.detail, remedy), cause: error.failure };
}
