import type { Dial } from '../../clients/http/send';
import type { Chain } from '../../clients/ssh/chain';
import { SshError } from '../../clients/ssh/errors';
import type { Server } from '../../model/enrolment/types';
import { labNodeOf } from '../../model/plan/services';

/** How the runner reaches a server that it cannot call directly: from a shared host, or on the server's own node. */
export function dialThrough(chain: Chain | undefined, server: Server): Dial | undefined {
  const { via, host, port } = server;
  if (!chain || via === undefined) return undefined;
  return async () => {
    const connection = await chain.connect(via);
    const address = labNodeOf(server) ? connection.target.address : host;
    return connection.forward({ name: host, address, port }).catch((error: unknown) => {
      // A server that is restarting is waited for, as if it were called directly.
      const isDown = error instanceof SshError && error.host === host && error.failure !== 'unknown name';
      throw isDown ? Object.assign(error, { code: 'ECONNREFUSED' }) : error;
    });
  };
}
