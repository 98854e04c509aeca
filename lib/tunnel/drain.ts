import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoplabError, messageOf } from '../errors';
import type { MeteredStream } from '../ssh/metered-stream';
import { MEGABYTE } from '../text-file';
import { type Endpoint, formatAddress } from './addresses';
import { cutOff } from './relay';

const TICK_MS = 100;
/** How often a connection may be found with nothing to send before it is closed. */
const IDLE_TICKS = 10;
/** A socket that was closed hands over what it holds much faster than this. */
const TRICKLE_BYTES = 16 * 1024;
/** More than a system buffers for a socket, so the sender is a process that outlived the command. */
const MOST_BUFFERED = 64 * MEGABYTE;
/** This much fits into any receiver's buffer, so none of it waits at the sender. */
const SMALL_UPLOAD = 64 * 1024;
const REPLY_PAUSE_MS = 10_000;
const STALL_MS = 120_000;

interface Upload {
  readonly client: Socket;
  readonly to: Endpoint;
  readonly dialled: Promise<MeteredStream>;
  wasReset: boolean;
}

/** Keeps track of the connections whose data may not have reached their targets yet. */
export class Uploads {
  private readonly open = new Set<Upload>();

  add(client: Socket, to: Endpoint, dialled: Promise<MeteredStream>): void {
    const upload = { client, to, dialled, wasReset: false };
    this.open.add(upload);
    void upload.dialled
      .then((target) => {
        onResetMidUpload(client, target, () => (upload.wasReset = true));
        return target.closedAtFarEnd;
      })
      .catch(() => undefined)
      .then(() => this.open.delete(upload));
  }

  /** Delivers what the clients have already sent, and closes them. Throws if some of it may be lost. */
  async drain(): Promise<void> {
    const uploads = [...this.open];
    const pending = new Set(uploads);
    const faults: string[] = [];
    const delivered = Promise.all(
      uploads.map((upload) =>
        deliver(upload)
          .catch((error: unknown) => faults.push(`${formatAddress(upload.to)}: ${messageOf(error)}`))
          .finally(() => pending.delete(upload)),
      ),
    );
    const progress = (): number => uploads.reduce((sum, { client }) => sum + client.bytesRead, -pending.size);
    for (let before; pending.size > 0 && before !== progress();) {
      before = progress();
      await Promise.race([delivered, sleep(STALL_MS, undefined, { ref: false })]);
    }
    for (const { to } of pending)
      faults.push(
        `${formatAddress(to)}: the connection neither moved on nor closed for ${STALL_MS / 1000} s`,
      );
    if (faults.length > 0)
      throw new HoplabError(`Some of what the command sent may not have reached ${faults.join('; ')}.`);
  }
}

async function deliver(upload: Upload): Promise<void> {
  const { client, dialled } = upload;
  // Nothing is owed to a client that gave up on its target before it sent anything.
  const isDialling = (await Promise.race([dialled, Promise.resolve(undefined)])) === undefined;
  if (isDialling && client.readableLength === 0) return;
  const target = await dialled;
  // A reply to a closed socket would reset it, and the system would discard what it has yet to hand over.
  target.unpipe(client).resume();
  target.prependListener('close', () => cutOff(client));
  await untilIdle(client, target);
  client.unpipe(target);
  target.closeWhenSent();
  await target.closedAtFarEnd;
  if (upload.wasReset)
    throw new Error('the command closed its socket with replies unread, so the system discarded the rest');
}

/**
 * Calls back if the client is reset in the middle of an upload, which discards what the system still held of it.
 * A reset that follows the target's answer, as when TLS's goodbye is left unread, loses nothing.
 */
function onResetMidUpload(client: Socket, target: MeteredStream, callback: () => void): void {
  // A Unix socket discards nothing.
  if (client.localPort === undefined) return;
  let [unanswered, heard] = [0, 0];
  client.on('data', ({ length }: Buffer) => {
    unanswered = length + (heard === target.bytesRead ? unanswered : 0);
    heard = target.bytesRead;
  });
  const isMidUpload = (): boolean =>
    (unanswered > SMALL_UPLOAD && heard === target.bytesRead) ||
    (!client.readableEnded && target.writableLength > 0);
  client.on('error', () => isMidUpload() && callback());
  // Node may report a reset as a clean end. An empty write sends nothing, and brings the error out.
  client.on('end', () => client.writable && client.write(''));
}

/**
 * Most connections end by themselves: the client's end reaches the target, which then closes. This also returns
 * for a target that stays open, and for a client that does, such as an ssh master in the background.
 */
async function untilIdle(client: Socket, target: MeteredStream): Promise<void> {
  const closed = target.closedAtFarEnd.then(() => true);
  const isClosedWithin = (ms: number): Promise<boolean> =>
    Promise.race([closed, sleep(ms, false, { ref: false })]);
  const limit = client.bytesRead + MOST_BUFFERED;
  for (let idle = 0; idle < IDLE_TICKS && client.bytesRead < limit;) {
    const before = client.bytesRead;
    if (await isClosedWithin(TICK_MS)) return;
    if (target.writableLength === 0 && client.bytesRead - before < TRICKLE_BYTES) idle += 1;
  }
  // The same reset threatens at the far end, where a target that still replies may have more to read.
  if (!client.readableEnded || client.bytesRead <= SMALL_UPLOAD) return;
  for (let heard = 0; heard < target.bytesRead;) {
    heard = target.bytesRead;
    if (await isClosedWithin(REPLY_PAUSE_MS)) return;
  }
}
