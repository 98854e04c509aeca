import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest, digestOf, payload, socksConnect } from './support';

export const STREAMS = 500;

/** Opens all the streams, and returns both ends of each, paused. */
export async function openStreams(socks) {
  const far = [];
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => far.push(socket));
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: STREAMS }), 'listening');
  const near = await Promise.all(
    Array.from({ length: STREAMS }, async () => (await socksConnect(socks, server.address().port)).socket),
  );
  while (far.length < STREAMS) await once(server, 'connection');
  server.close();
  return { near, far };
}

/** Each writer sends other bytes. Gives what was sent and what arrived, as sorted digests. */
export async function transfer(writers, readers, size, stallMs = 0) {
  writers.forEach((socket, index) => socket.end(payload(index, size)));
  await sleep(stallMs);
  const arrived = await Promise.all(readers.map(digestOf));
  return { sent: writers.map((_, index) => digest(payload(index, size))).sort(), arrived: arrived.sort() };
}
