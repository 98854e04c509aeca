import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientChannel } from 'ssh2';
import { FIRST_WINDOW, type Meter, Pace } from './meter';

/** Writes within this time share one round trip, and a short connection needs none. */
const CONFIRM_DELAY_MS = 500;

/** A forwarded connection that is sent only as much as its reader takes. Each direction ends by itself. */
export class MeteredStream extends Duplex {
  /**
   * Resolves once the host has closed the channel, which sshd does only after it has passed all data on to the target.
   * Rejects if the login is lost first.
   */
  readonly closedAtFarEnd: Promise<void>;
  bytesRead = 0;
  private readonly pace = new Pace();
  private window = FIRST_WINDOW;
  /** What the far end may still send. */
  private credit = FIRST_WINDOW;
  private readonly bytes = { written: 0, sent: 0, confirmed: 0 };
  private isConfirming = false;

  constructor(
    private readonly channel: ClientChannel,
    private readonly grant: (bytes: number) => void,
    private readonly meter: Meter,
    onLoss: (watcher: (error: Error) => void) => () => void,
  ) {
    super({ highWaterMark: 1 });
    this.closedAtFarEnd = new Promise((resolve, reject) =>
      channel.once('close', resolve).once('close', onLoss(reject)),
    );
    // Most readers learn of a loss from the stream's error instead.
    this.closedAtFarEnd.catch(() => undefined);
    this.once(
      'close',
      onLoss((error) => this.destroy(error)),
    );
    channel.on('data', (chunk: Buffer) => {
      this.credit -= chunk.length;
      this.bytesRead += chunk.length;
      this.pace.arrived(chunk.length);
      this.push(chunk);
    });
    channel.on('end', () => this.push(null));
    // The far end takes no more, but what it sent is still owed to the reader.
    channel.on('close', () => (this.readableEnded ? this.destroy() : this.once('end', () => this.destroy())));
  }

  /** Whether the host is known to have received all that was written. */
  get isConfirmed(): boolean {
    return this.bytes.confirmed === this.bytes.written;
  }

  /** Closes both directions, once all that was written has been sent. */
  closeWhenSent(): void {
    if (this.writableFinished) this.destroy();
    else if (!this.destroyed) this.once('finish', () => this.destroy()).end();
  }

  override _read(): void {
    if (this.credit > this.window * 0.75) return;
    const next = this.meter.renew(this.window, this.pace);
    this.window = next;
    if (next <= this.credit) return;
    this.grant(next - this.credit);
    this.credit = next;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.bytes.written += chunk.length;
    const onSent = (): void => {
      this.bytes.sent += chunk.length;
      if (!this.isConfirming) void this.confirm();
      done();
    };
    this.meter.whenClear(chunk.length, () => {
      if (this.channel.writable) this.channel.write(chunk, onSent);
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

  private async confirm(): Promise<void> {
    this.isConfirming = true;
    while (this.bytes.confirmed < this.bytes.sent) {
      await sleep(CONFIRM_DELAY_MS, undefined, { ref: false });
      const { sent } = this.bytes;
      if (!this.destroyed) await this.meter.roundTrip();
      // A round trip also ends when the login is lost.
      if (this.destroyed) return;
      this.bytes.confirmed = sent;
    }
    this.isConfirming = false;
  }
}
