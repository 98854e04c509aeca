import type { Dial } from '../http/client';
import { labNodeOf } from '../plan/services';
import type { Server } from '../plan/types';
import type { Tunnel } from '../ssh/tunnel';

/** How the runner reaches a server that it cannot call directly: from the proxy, or on the server's own node. */
export function dialThrough(tunnel: Tunnel, server: Server): Dial | undefined {
  const { via, host, port } = server;
  if (via === undefined) return undefined;
  return async () => {
    const connection = await tunnel.connect(via);
    return connection.forward({
      name: host,
      address: labNodeOf(server) ? connection.target.address : host,
      port,
    });
  };
}
