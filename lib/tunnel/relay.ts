import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Endpoint } from './addresses';

export type Dial = (to: Endpoint) => Promise<Duplex>;

const LINGER_MS = 5000;

/** Copies both ways, each at its reader's pace and each to its own end. */
export function relay(client: Socket, target: Duplex): void {
  target.on('error', () => cutOff(client));
  if (client.destroyed) return void target.destroy();
  target.on('close', () => hangUp(client));
  client.on('close', () => {
    // After a clean end, the last of what it sent may still be on its way to the target.
    if (!client.readableEnded || target.writableFinished) target.destroy();
    else target.once('finish', () => target.destroy());
  });
  client.pipe(target).pipe(client);
}

/** Ends in good order. Closing with unread input would reset the connection, and could lose our last bytes. */
export function hangUp(client: Socket, lastWords: Buffer = Buffer.alloc(0)): void {
  if (client.destroyed) return;
  const linger = (): void => void setTimeout(() => client.destroy(), LINGER_MS).unref();
  client.unpipe().resume();
  if (!client.writableEnded) client.end(lastWords);
  if (client.writableFinished) linger();
  else client.once('finish', linger);
}

/** A reset, so that the client cannot take half a download for a whole one. Unix sockets have none. */
export function cutOff(client: Socket): void {
  if (client.localPort !== undefined && !client.destroyed && !client.writableEnded) client.resetAndDestroy();
  else client.destroy();
}
