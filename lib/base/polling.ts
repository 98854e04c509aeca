import pRetry, { type Options } from 'p-retry';
import { HoplabError } from './errors';

/** Asks `poll` for another attempt. Its message is the one that is shown if time runs out. */
export class NotYet extends HoplabError {}

/** Repeats `attempt` for up to `waitMs`. Unless `options` say otherwise, it does so every 2 s, after a `NotYet`. */
export function poll<T>(
  waitMs: number,
  attempt: (count: number) => Promise<T>,
  options?: Options,
): Promise<T> {
  return pRetry(attempt, {
    retries: Infinity,
    factor: 1,
    minTimeout: 2000,
    maxRetryTime: waitMs,
    shouldRetry: ({ error }) => error instanceof NotYet,
    ...options,
  });
}
