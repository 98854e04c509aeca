import { HoplabError } from '../../../base/errors';
import type { SshConnection } from '../../../clients/ssh/connection';
import { SshError } from '../../../clients/ssh/errors';
import { ask, run, scriptOf } from './run';

const RUN_MS = 60 * 60_000;
const MOST_RUNS = 5;
/** Windows takes a while to go down, and may accept a login meanwhile. */
const MOST_LOGINS = 10;
const LOG_PREFIX = 'hoplab-log:';
/** With --detailed-exitcodes: some resources failed. */
const FAILED_RESOURCES = [4, 6];

interface Outcome {
  /** Missing if the run was cut off. */
  readonly code?: number;
  readonly restarted: boolean;
}

/** Runs Puppet in a scheduled task, and again after each restart, which may leave resources unapplied. */
export async function runWindowsAgent(
  first: SshConnection,
  onLine: (line: string) => void,
  reconnect: () => Promise<SshConnection>,
): Promise<number> {
  const { name } = first.target;
  let node = first;

  async function follow(): Promise<Outcome> {
    let shown = 0;
    const show = (line: string): void => {
      if (!line.startsWith(LOG_PREFIX)) return;
      shown += 1;
      onLine(line.slice(LOG_PREFIX.length));
    };
    for (let logins = 1; ; logins += 1) {
      const started = Date.now();
      try {
        return await ask<Outcome>(node, {
          task: "follow Puppet's run",
          scripts: ['puppet', 'puppet-follow'],
          data: { shown, prefix: LOG_PREFIX },
          timeoutMs: RUN_MS,
          onLine: show,
        });
      } catch (error) {
        // A restart may drop the connection, or first end PowerShell or the scheduler.
        const isOverdue = error instanceof SshError && Date.now() - started >= RUN_MS;
        if (isOverdue || logins === MOST_LOGINS) throw error;
        node = await reconnect();
      }
    }
  }

  for (let runs = 1; runs <= MOST_RUNS; runs += 1) {
    await run(node, {
      task: 'run Puppet',
      scripts: ['puppet', 'puppet-start'],
      data: { taskScript: scriptOf(['puppet', 'service-proxy', 'puppet-run']) },
      timeoutMs: RUN_MS,
    });
    const { code, restarted } = await follow();
    if (code !== undefined && (!restarted || FAILED_RESOURCES.includes(code))) return code;
    onLine(
      restarted
        ? 'The node has restarted, so Puppet runs again.'
        : 'The run was cut off, so Puppet runs again.',
    );
  }
  throw new HoplabError(
    `${name}: each of ${MOST_RUNS} Puppet runs restarted the node or was cut off.\n` +
      '  Remedy: find the resource that changes on every run and asks for a restart, then deploy again',
  );
}
