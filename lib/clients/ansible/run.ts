import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoplabError, messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import type { AnsibleConfig } from './config';

export const ANSIBLE_REMEDY = 'install Ansible on this machine, so that ansible-playbook is on the PATH';
const LAST_LINES_MS = 2000;

export interface AnsibleCall {
  readonly config: AnsibleConfig;
  readonly env: Readonly<Record<string, string>>;
  readonly forks: number;
  /** Interrupts it. */
  readonly signal: AbortSignal;
  readonly onLine: Log;
}

/** Runs the operator's own Ansible. Returns whether it succeeded, and what it printed. */
export async function runAnsible(
  program: 'ansible' | 'ansible-playbook',
  args: readonly string[],
  { config, env, forks, signal, onLine }: AnsibleCall,
): Promise<{ ok: boolean; lines: string[] }> {
  signal.throwIfAborted();
  const child = spawn(program, args, {
    cwd: config.folder,
    env: {
      ...(config.setting('forks') === undefined && { ANSIBLE_FORKS: String(forks) }),
      ...(config.setting('pipelining') === undefined && { ANSIBLE_PIPELINING: '1' }),
      ...process.env,
      // The form that `failuresIn` reads.
      ANSIBLE_STDOUT_CALLBACK: 'default',
      ANSIBLE_CALLBACK_RESULT_FORMAT: 'json',
      ANSIBLE_CALLBACK_FORMAT_PRETTY: '0',
      ANSIBLE_FORCE_COLOR: '0',
      ANSIBLE_NOCOWS: '1',
      ANSIBLE_INVENTORY_UNPARSED_FAILED: '1',
      ...env,
    },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (line) => {
      lines.push(line);
      onLine(line);
    });
  }
  const stop = (): unknown => child.kill('SIGTERM');
  signal.addEventListener('abort', stop);
  const closed = new Promise((resolve) => child.once('close', resolve));
  try {
    const [code] = (await once(child, 'exit')) as [number | null];
    // A process that a task left running on this machine may hold the pipes open.
    await Promise.race([closed, sleep(LAST_LINES_MS, undefined, { ref: false })]);
    return { ok: code === 0, lines };
  } catch (error) {
    throw new HoplabError(`Cannot run ${program}: ${messageOf(error)}\n  Remedy: ${ANSIBLE_REMEDY}`);
  } finally {
    signal.removeEventListener('abort', stop);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}
