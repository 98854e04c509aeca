import type { Duplex } from 'node:stream';
import type { RoundTrip } from './deadline';

export const FIRST_WINDOW = 32 * 1024;
const WINDOW_GROWTH = 4;
const SHARED_WINDOW = 16 * 1024 * 1024;
/** A stream takes a part of what is left, so that a few stalled ones cannot hold it all. */
const LARGEST_SHARE = 1 / 4;
/** The far end is asked to confirm an upload in steps of at least this much, and in larger ones on a fast link. */
const CONFIRM_BYTES = 64 * 1024;
const LARGEST_STEP = 512 * 1024;
const PACE_MEMORY_MS = 500;

/** How much may be under way: about two seconds of the recent rate. Whatever comes next waits behind that much. */
export class Pace {
  private recent = 0;
  private updated = performance.now();

  get allowance(): number {
    return Math.floor(this.recent * WINDOW_GROWTH);
  }

  arrived(bytes: number): void {
    const now = performance.now();
    this.recent = this.recent * Math.exp((this.updated - now) / PACE_MEMORY_MS) + bytes;
    this.updated = now;
  }
}

/** What the streams of one login share, so that its memory and its queues are bounded however many there are. */
export class Meter {
  private spare = SHARED_WINDOW;
  private readonly waiting: { readonly bytes: number; readonly write: () => void }[] = [];
  private readonly uploads = new Pace();
  /** Bytes that were sent and are not known to have arrived. */
  private underWay = 0;
  /** Those of them that no round trip follows yet. */
  private unasked = 0;

  constructor(
    private readonly transport: Duplex,
    readonly roundTrip: RoundTrip,
  ) {
    transport.on('drain', () => this.admit());
  }

  /** Trades a window for the next one, which is wider while there is room and the link keeps up. */
  renew(window: number, pace: Pace): number {
    this.release(window);
    const extra = Math.min(window * WINDOW_GROWTH, pace.allowance, Math.floor(this.spare * LARGEST_SHARE));
    this.spare -= extra;
    return FIRST_WINDOW + extra;
  }

  release(window: number): void {
    this.spare += window - FIRST_WINDOW;
  }

  /** ssh2 writes to its transport however full that is, so writers take turns here. */
  whenClear(bytes: number, write: () => void): void {
    this.waiting.push({ bytes, write });
    this.admit();
  }

  private admit(): void {
    const limit = 2 * CONFIRM_BYTES + this.uploads.allowance;
    const step = Math.min(Math.max(CONFIRM_BYTES, limit / 8), LARGEST_STEP);
    while (!this.transport.writableNeedDrain && this.underWay < limit) {
      const next = this.waiting.shift();
      if (!next) return;
      this.underWay += next.bytes;
      this.unasked += next.bytes;
      next.write();
      if (this.unasked >= step) void this.confirm();
    }
    // The writers now wait for a confirmation, so one must be on its way.
    if (this.underWay >= limit && this.unasked >= CONFIRM_BYTES) void this.confirm();
  }

  /** The answers are also the signs of life that the keepalive needs during an upload. */
  private async confirm(): Promise<void> {
    const bytes = this.unasked;
    this.unasked = 0;
    await this.roundTrip();
    this.underWay -= bytes;
    this.uploads.arrived(bytes);
    this.admit();
  }
}
