import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { HoplabError, messageOf } from '../lib/base/errors';
import { recordedProcess } from './process-record';
import { requireCapableMachine } from './requirements';
import { START_MS, waitFor } from './run';
import { type DaemonStatus, logPath, statePath } from './state';

/** The id of the sandbox's first process, if it is up. */
export function runningSandbox(): number | undefined {
  return recordedProcess(statePath('init.stat'));
}

export function requireSandbox(): number {
  requireCapableMachine();
  const pid = runningSandbox();
  if (pid === undefined) throw new HoplabError('The sandbox is not up. Start it with `hoplab sandbox up`.');
  return pid;
}

export async function askDaemon(request: 'status' | 'sync' | `operator/${string}`): Promise<DaemonStatus> {
  requireSandbox();
  const options = {
    socketPath: statePath('control.sock'),
    path: `/${request}`,
    signal: AbortSignal.timeout(120_000),
  };
  try {
    return (await new Promise<unknown>((resolve, reject) => {
      get(options, (response) => resolve(json(response))).on('error', reject);
    })) as DaemonStatus;
  } catch (error) {
    throw new HoplabError(`The sandbox does not answer (${messageOf(error)}). See ${logPath('daemon')}.`);
  }
}

/** Returns once every service is ready. */
export async function waitForServices(): Promise<void> {
  await waitFor("the sandbox's services", START_MS, async () => {
    const { services } = await askDaemon('status');
    const failed = services.find((service) => !service.running || service.error);
    if (failed)
      throw new HoplabError(failed.error ?? `${failed.name} has ended. See ${logPath(failed.name)}.`);
    return services.every((service) => service.ready);
  });
}

export async function requireNode(): Promise<void> {
  const { services } = await askDaemon('status');
  if (!services.some(({ name }) => name === 'node')) {
    throw new HoplabError('The sandbox was started with --no-pods, so it cannot run a job.');
  }
}

/** Returns once what the AWS API says now is in force. */
export async function sync(): Promise<DaemonStatus> {
  const status = await askDaemon('sync');
  if (status.error) throw new HoplabError(`The sandbox cannot follow the AWS API: ${status.error}`);
  return status;
}
