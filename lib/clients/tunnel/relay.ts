import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Endpoint } from '../../model/settings/types';

export type DialEndpoint = (to: Endpoint) => Promise<Duplex>;

const LINGER_MS = 5000;
/** This much fits into any receiver's buffer, so none of it waits at the sender. */
export const SMALL_UPLOAD = 64 * 1024;
/** How long a target may take to read the end of a larger upload, and close. */
export const CONFIRM_MS = 30_000;

/** Copies both ways, each at its reader's pace and each to its own end. */
export function relay(client: Socket, target: Duplex): void {
  target.on('error', () => cutOff(client));
  if (client.destroyed) return void target.destroy();
  target.on('close', () => hangUp(client));
  client.on('close', () => {
    if (!client.readableEnded) return void target.destroy();
    // After a clean end, the last of what it sent may still be on its way to the target.
    const close = (): void => {
      if (client.bytesRead <= SMALL_UPLOAD) return void target.destroy();
      // A reply to a closed channel would make the last hop discard what the target has yet to read.
      const timer = setTimeout(() => target.destroy(), CONFIRM_MS).unref();
      target.once('close', () => clearTimeout(timer)).resume();
    };
    if (target.destroyed) return;
    if (target.writableFinished) close();
    else target.once('finish', close);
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
