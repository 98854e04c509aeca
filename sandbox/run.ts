import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { HoplabError } from '../lib/base/errors';
import { NotYet, poll } from '../lib/base/polling';

export interface RunOptions {
  readonly input?: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** @default one minute */
  readonly timeoutMs?: number;
  /** An open file that the program gets as descriptor 3. */
  readonly descriptor?: number;
}

export function lastLines(text: string, count = 15): string {
  return text.trim().split('\n').slice(-count).join('\n');
}

/** Runs a program to its end and returns its output. A failure quotes the program's last words. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd: options.cwd,
      env: options.env,
      stdio: ['pipe', 'pipe', 'pipe', options.descriptor ?? 'ignore'],
    });
    const deadline = setTimeout(() => child.kill(), options.timeoutMs ?? 60_000);
    let [stdout, stderr] = ['', ''];
    child.stdout?.on('data', (data: Buffer) => (stdout += data.toString()));
    child.stderr?.on('data', (data: Buffer) => (stderr += data.toString()));
    // A program that leaves without reading its input is judged by its exit code.
    child.stdin?.on('error', () => undefined).end(options.input);
    child.on('error', (error) => {
      clearTimeout(deadline);
      reject(new HoplabError(`Cannot run ${program}: ${error.message}`));
    });
    child.on('close', (code) => {
      clearTimeout(deadline);
      if (code === 0) return resolve(stdout);
      const outcome = child.killed ? 'took too long' : 'failed';
      reject(new HoplabError(`${program} ${args.join(' ')} ${outcome}:\n${lastLines(stderr || stdout)}`));
    });
  });
}

/** How long a service may take to start. Puppet Server needs a minute on an idle machine, and many on a busy one. */
export const START_MS = 20 * 60_000;

/** Polls until `probe` gives something, and returns that. */
export function waitFor<T>(
  what: string,
  timeoutMs: number,
  probe: () => T | false | undefined | Promise<T | false | undefined>,
): Promise<T> {
  const attempt = async (): Promise<T> => {
    const result = await probe();
    if (result !== false && result !== undefined) return result;
    throw new NotYet(`Waited ${timeoutMs / 1000} s in vain for ${what}.`);
  };
  return poll(timeoutMs, attempt, { minTimeout: 10, factor: 2, maxTimeout: 150 });
}

/** Does `work` while holding a lock on a folder or file. The kernel frees it even if this process is killed. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const descriptor = openSync(path, existsSync(path) ? 'r' : 'a');
  try {
    await run('flock', ['3'], { descriptor, timeoutMs: 30 * 60_000 });
    return await work();
  } finally {
    closeSync(descriptor);
  }
}
