import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HoplabError, messageOf } from '../../base/errors';
import { formatAddress, type ListenAddress } from './addresses';
import { cutOff } from './relay';

export interface Listener {
  /** With the port that the system chose, if 0 was asked for. */
  readonly address: ListenAddress;
  /** Takes the clients that the system has queued, and then no more. */
  stopAccepting(): Promise<void>;
  /** Cuts its clients off, and removes its socket file. */
  close(): void;
}

const BACKLOG = 4096;
const PROBE_MS = 2000;

export async function listenOn(address: ListenAddress, serve: (client: Socket) => void): Promise<Listener> {
  const clients = new Set<Socket>();
  let accepted = 0;
  // A client whose target stalls then costs at most two chunks of memory.
  const server = createServer({ allowHalfOpen: true, noDelay: true, highWaterMark: 0 }, (client) => {
    accepted += 1;
    clients.add(client);
    client.on('close', () => clients.delete(client)).on('error', () => client.destroy());
    serve(client);
  });
  try {
    if ('path' in address) {
      await removeIfStale(address.path);
      listenPrivately(server, address.path);
    } else server.listen({ ...address, backlog: BACKLOG });
    await once(server, 'listening');
  } catch (error) {
    const reason = codeOf(error) === 'EADDRINUSE' ? 'another program listens there' : messageOf(error);
    throw new HoplabError(
      `Cannot listen on ${formatAddress(address)}: ${reason}. Choose another ${'path' in address ? 'path' : 'port'}.`,
    );
  }
  // Running out of file descriptors costs one client its connection, not everyone the tunnel.
  server.on('error', (error) => console.error(`${formatAddress(address)}: ${error.message}`));
  return {
    address: 'path' in address ? address : { ...address, port: (server.address() as AddressInfo).port },
    stopAccepting: async () => {
      // Node accepts one client in each turn of its loop, and the second of two turns is a whole one.
      for (let before; before !== accepted;) {
        before = accepted;
        await nextTurn();
        await nextTurn();
      }
      server.close();
    },
    close: () => {
      server.close();
      clients.forEach(cutOff);
    },
  };
}

/** The file is born with mode 0600. A chmod afterwards would leave a moment in which anyone could connect. */
function listenPrivately(server: Server, path: string): void {
  const usual = process.umask(0o177);
  try {
    server.listen({ path, backlog: BACKLOG });
  } finally {
    process.umask(usual);
  }
}

/** A socket that refuses connections was left by a program that is gone. */
async function removeIfStale(path: string): Promise<void> {
  const file = lstatSync(path, { throwIfNoEntry: false });
  if (!file) return;
  if (!file.isSocket()) throw new Error('it exists and is not a socket');
  const probe = connect(path);
  try {
    await once(probe, 'connect', { signal: AbortSignal.timeout(PROBE_MS) });
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') rmSync(path, { force: true });
  } finally {
    probe.destroy();
  }
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
