import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import type { Chain } from '../../clients/ssh/chain';
import type { SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';

/** Windows may install features or updates on its way down and up. */
const RESTART_MS = 20 * 60_000;
const PAUSE_MS = 10_000;

/** Gives up the present login, and waits for a new one. A failure of a hop, or a wrong host key, ends the wait. */
export function loginAfterRestart(chain: Chain, id: string, pauseMs = PAUSE_MS): Promise<SshConnection> {
  const login = async (): Promise<SshConnection> => {
    await chain.forget(id);
    await sleep(pauseMs);
    return chain.connect(id);
  };
  return pRetry(login, {
    retries: Infinity,
    minTimeout: 0,
    maxRetryTime: RESTART_MS,
    shouldRetry: ({ error }) =>
      error instanceof SshError && error.host === id && error.failure !== 'host key',
  });
}
