import type { Socket } from 'node:net';
import type { MeteredStream } from '../ssh/metered-stream';
import { SMALL_UPLOAD } from './relay';

/** Watches one connection from its start, to tell whether what the client sent has reached the target. */
export class Upload {
  /** Settles when the channel has ended, and rejects if some of the data may be lost. */
  readonly outcome: Promise<void>;
  /** How much the client had read from us, or could have, when it last sent something. */
  private heard = 0;
  private sentSinceReply = 0;
  private unansweredAtEnd?: number;
  private wasReset = false;

  constructor(
    readonly client: Socket,
    readonly target: MeteredStream,
  ) {
    client.on('data', ({ length }: Buffer) => {
      this.sentSinceReply = this.unanswered + length;
      this.heard = client.bytesWritten;
    });
    client.on('end', () => (this.unansweredAtEnd = this.unanswered));
    // A Unix socket discards nothing.
    if (client.localPort !== undefined) this.watchForReset();
    this.outcome = target.closedAtFarEnd.then(
      () => this.checkClose(),
      (error: unknown) => {
        if (this.isUnderWay) throw error;
      },
    );
  }

  /**
   * Whether the last hop may still hold a part that only the target's close can confirm. A reply that comes after the
   * client's end is no answer, because the client did not wait for it.
   */
  get needsClose(): boolean {
    return (this.unansweredAtEnd ?? this.unanswered) > SMALL_UPLOAD;
  }

  private get unanswered(): number {
    return this.heard === this.client.bytesWritten ? this.sentSinceReply : 0;
  }

  /** A connection that lies idle loses nothing with the chain. */
  private get isUnderWay(): boolean {
    const { client, target } = this;
    if (this.wasReset || this.needsClose || client.readableLength > 0) return true;
    return !target.isConfirmed && (this.unanswered > 0 || client.bytesRead > SMALL_UPLOAD);
  }

  private checkClose(): void {
    if (this.wasReset)
      throw new Error('the command closed its socket with replies unread, so the system discarded the rest');
    const isClosedByUs = this.target.destroyed && !this.target.readableEnded;
    if (isClosedByUs && this.needsClose)
      throw new Error('delivery is not confirmed, because the target neither answered in time nor closed');
  }

  /**
   * A reset in the middle of an upload discards what the system still held of it. One that follows the target's
   * answer, as when TLS's goodbye is left unread, loses nothing.
   */
  private watchForReset(): void {
    const { client, target } = this;
    client.on('error', () => {
      this.wasReset ||=
        this.unanswered > SMALL_UPLOAD || (!client.readableEnded && target.writableLength > 0);
    });
    // Node may report a reset as a clean end. An empty write sends nothing, and brings the error out.
    client.on('end', () => client.writable && client.write(''));
  }
}
