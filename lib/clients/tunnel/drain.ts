import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoplabError, messageOf } from '../../base/errors';
import { MEGABYTE } from '../../base/text-file';
import type { Endpoint } from '../../model/settings/types';
import type { MeteredStream } from '../ssh/metered-stream';
import { formatAddress } from './addresses';
import { CONFIRM_MS, cutOff, SMALL_UPLOAD } from './relay';
import { Upload } from './upload';

const TICK_MS = 100;
/** How often a connection may be found with nothing to send before it is closed. */
const IDLE_TICKS = 10;
/** A socket that was closed hands over what it holds much faster than this. */
const TRICKLE_BYTES = 16 * 1024;
/** More than a system buffers for a socket, so the sender is a process that outlived the command. */
const MOST_BUFFERED = 64 * MEGABYTE;
const REPLY_PAUSE_MS = 10_000;
const STALL_MS = 120_000;

interface Connection {
  readonly client: Socket;
  readonly to: Endpoint;
  readonly dialled: Promise<Upload>;
}

/** Keeps track of the connections whose data may not have reached their targets yet, and of those that lost some. */
export class Uploads {
  private readonly open = new Set<Connection>();
  private readonly faults = new Set<string>();

  constructor(private readonly confirmMs = CONFIRM_MS) {}

  add(client: Socket, to: Endpoint, stream: Promise<MeteredStream>): void {
    const connection = { client, to, dialled: stream.then((target) => new Upload(client, target)) };
    this.open.add(connection);
    void connection.dialled
      .then(({ outcome }) => outcome.catch((error: unknown) => this.record(to, error)))
      // A client that is refused is told so, and may well be waiting for its target to come up.
      .catch(() => undefined)
      .then(() => this.open.delete(connection));
  }

  /** Delivers what the clients have already sent, and closes them. Throws if some of it may be lost, now or earlier. */
  async drain(): Promise<void> {
    const connections = [...this.open];
    const pending = new Set(connections);
    const delivered = Promise.all(
      connections.map((connection) =>
        deliver(connection, this.confirmMs)
          .catch((error: unknown) => this.record(connection.to, error))
          .finally(() => pending.delete(connection)),
      ),
    );
    const progress = (): number =>
      connections.reduce((sum, { client }) => sum + client.bytesRead, -pending.size);
    for (let before; pending.size > 0 && before !== progress();) {
      before = progress();
      await Promise.race([delivered, sleep(STALL_MS, undefined, { ref: false })]);
    }
    for (const { to } of pending)
      this.record(to, new Error(`the connection neither moved on nor closed for ${STALL_MS / 1000} s`));
    if (this.faults.size > 0)
      throw new HoplabError(
        `Some of what the command sent may not have reached ${[...this.faults].join('; ')}.`,
      );
  }

  private record(to: Endpoint, error: unknown): void {
    this.faults.add(`${formatAddress(to)}: ${messageOf(error)}`);
  }
}

async function deliver({ client, dialled }: Connection, confirmMs: number): Promise<void> {
  // Nothing is owed to a client that gave up on its target before it sent anything.
  const isDialling = (await Promise.race([dialled, Promise.resolve(undefined)])) === undefined;
  if (isDialling && client.readableLength === 0) return;
  const upload = await dialled;
  const { target } = upload;
  // A reply to a closed socket would reset it, and the system would discard what it has yet to hand over.
  target.unpipe(client).resume();
  target.prependListener('close', () => cutOff(client));
  await untilIdle(upload);
  client.unpipe(target);
  // The same reset threatens at the far end, where the target may have more to read.
  if (upload.needsClose) await untilClosedOrQuiet(upload, confirmMs);
  else if (client.readableEnded && client.bytesRead > SMALL_UPLOAD)
    await untilClosedOrQuiet(upload, REPLY_PAUSE_MS);
  target.closeWhenSent();
  await upload.outcome;
}

/**
 * Most connections end by themselves: the client's end reaches the target, which then closes. This also returns
 * for a target that stays open, and for a client that does, such as an ssh master in the background.
 */
async function untilIdle(upload: Upload): Promise<void> {
  const { client, target } = upload;
  const limit = client.bytesRead + MOST_BUFFERED;
  for (let idle = 0; idle < IDLE_TICKS && client.bytesRead < limit;) {
    const before = client.bytesRead;
    if (await endsWithin(upload, TICK_MS)) return;
    if (target.writableLength === 0 && client.bytesRead - before < TRICKLE_BYTES) idle += 1;
  }
}

/** Ends our half, and waits for the target's. The time counts once the last hop has all, and anew after a reply. */
async function untilClosedOrQuiet(upload: Upload, quietMs: number): Promise<void> {
  const { target } = upload;
  target.end();
  while (!target.isConfirmed) if (await endsWithin(upload, TICK_MS)) return;
  for (let heard; heard !== target.bytesRead;) {
    heard = target.bytesRead;
    if (await endsWithin(upload, quietMs)) return;
  }
}

function endsWithin({ outcome }: Upload, ms: number): Promise<boolean> {
  return Promise.race([outcome.then(() => true), sleep(ms, false, { ref: false })]);
}
