import { format } from 'node:util';
import { holdSecretsOfEnvironment, redact } from './secrets';

/** Takes one line of progress. */
export type Log = (line: string) => void;

/** Progress, warnings, errors and the output of remote commands all leave by `console.error`. */
export function keepSecretsOutOfLogs(): void {
  holdSecretsOfEnvironment();
  const print = console.error;
  console.error = (...parts: unknown[]): void => print(redact(format(...parts)));
}
