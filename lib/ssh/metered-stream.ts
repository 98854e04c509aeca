import { Duplex } from 'node:stream';
import type { ClientChannel } from 'ssh2';

export const FIRST_WINDOW = 32 * 1024;
const WINDOW_GROWTH = 4;
const SHARED_WINDOW = 16 * 1024 * 1024;
/** A stream takes a part of what is left, so that a few stalled ones cannot hold it all. */
const LARGEST_SHARE = 1 / 4;

/** What the streams of one login share, so that its memory is bounded however many of them stall. */
export class Meter {
  private spare = SHARED_WINDOW;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly transport: Duplex) {
    transport.on('drain', () => this.admit());
  }

  /** Trades a window for the next one, which is wider while there is room. */
  renew(window: number): number {
    this.release(window);
    const extra = Math.min(window * WINDOW_GROWTH, Math.floor(this.spare * LARGEST_SHARE));
    this.spare -= extra;
    return FIRST_WINDOW + extra;
  }

  release(window: number): void {
    this.spare += window - FIRST_WINDOW;
  }

  /** ssh2 writes to its transport however full that is, so writers take turns here. */
  whenClear(write: () => void): void {
    this.waiting.push(write);
    this.admit();
  }

  private admit(): void {
    while (this.waiting.length > 0 && !this.transport.writableNeedDrain) this.waiting.shift()?.();
  }
}

/** A forwarded connection that is sent only as much as its reader takes. Each direction ends by itself. */
export class MeteredStream extends Duplex {
  private window = FIRST_WINDOW;
  /** What the far end may still send. */
  private credit = FIRST_WINDOW;

  constructor(
    private readonly channel: ClientChannel,
    private readonly grant: (bytes: number) => void,
    private readonly meter: Meter,
  ) {
    super({ highWaterMark: 1 });
    channel.on('data', (chunk: Buffer) => {
      this.credit -= chunk.length;
      this.push(chunk);
    });
    channel.on('end', () => this.push(null));
    // The far end takes no more, but what it sent is still owed to the reader.
    channel.on('close', () => (this.readableEnded ? this.destroy() : this.once('end', () => this.destroy())));
  }

  override _read(): void {
    if (this.credit > this.window * 0.75) return;
    const next = this.meter.renew(this.window);
    this.window = next;
    if (next <= this.credit) return;
    this.grant(next - this.credit);
    this.credit = next;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.meter.whenClear(() => {
      if (this.channel.writable) this.channel.write(chunk, () => done());
      else done();
    });
  }

  override _final(done: () => void): void {
    this.channel.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.meter.release(this.window);
    this.channel.destroy();
    done(error);
  }
}
