import { redact } from './secrets';

/** A failure that the user can act on. It is shown as its message alone, with no stack trace. */
export class HoplabError extends Error {
  readonly exitCode: number = 1;

  constructor(message = '', options?: ErrorOptions) {
    super(redact(message), options);
  }
}

/** Bad usage or bad input. */
export class InputError extends HoplabError {
  override readonly exitCode: number = 2;
}

export function messageOf(error: unknown): string {
  return redact(
    String(typeof error === 'object' && error !== null && 'message' in error ? error.message : error),
  );
}

/** Prints an error the way every entry point does, and returns the exit code that goes with it. */
export function reportError(error: unknown): number {
  if (error instanceof HoplabError) {
    console.error(error.message);
    return error.exitCode;
  }
  console.error(
    process.env.HOPLAB_DEBUG ? error : `hoplab: ${messageOf(error)} (HOPLAB_DEBUG=1 shows where this arose)`,
  );
  return 1;
}

/** Waits for all of them, and then reports every failure at once, between the heading and the advice. */
export async function requireAll(calls: readonly unknown[], heading: string, advice: string): Promise<void> {
  const results = await Promise.allSettled(calls);
  const failures = results.flatMap((result) =>
    result.status === 'rejected' ? messageOf(result.reason) : [],
  );
  if (failures.length > 0) throw new HoplabError([heading, ...failures, advice].join('\n'));
}
