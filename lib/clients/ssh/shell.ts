import type { SshConnection } from './connection';
import type { ExecOptions, ExecResult } from './output';

/** Makes any text one word of a POSIX shell. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * Runs a bash script as root. It travels on stdin, so secrets in it reach no process list or sudo log,
 * and inside a function, so that a script cut off half way does nothing.
 */
export function runAsRoot(
  connection: SshConnection,
  script: string,
  options: Omit<ExecOptions, 'stdin'>,
): Promise<ExecResult> {
  const stdin = `main() {\nset -euo pipefail\n${script}\n}\nmain </dev/null\n`;
  return connection.exec('sudo -n bash -s', { ...options, stdin });
}
