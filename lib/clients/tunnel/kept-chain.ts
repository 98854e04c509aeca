import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoplabError } from '../../base/errors';
import type { Endpoint } from '../../model/settings/types';
import { SshConnection } from '../ssh/connection';
import { SshError, type SshFailure } from '../ssh/errors';
import type { MeteredStream } from '../ssh/metered-stream';
import type { SshTarget } from '../ssh/target';

export interface ChainOptions {
  /** How long a new client waits for a broken chain. @default 20000 */
  readonly waitMs?: number;
  /** Called when the chain breaks, and for each new reason why it stays broken. */
  readonly onFault?: (error: unknown) => void;
  readonly onMended?: () => void;
}

/**
 * sshd gives a source 5 s of penalty for a failed login and 1 s for leaving before one, and locks it out at 15 s.
 * These paces never add up.
 */
const RETRY_MS: Partial<Record<SshFailure, number>> = {
  refused: 500,
  algorithms: 6000,
  login: 6000,
  'host key': 6000,
  'no session': 6000,
};
const USUAL_RETRY_MS = 1200;
const WAIT_MS = 20_000;

/** Logins, each through the one before, that mend themselves from the first that breaks. */
export class KeptChain {
  private logins: SshConnection[] = [];
  private fault?: unknown;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly closing = new AbortController();

  constructor(
    private readonly hops: readonly SshTarget[],
    private readonly options: ChainOptions = {},
  ) {}

  /** Tries once, so that a mistake shows at once. Rejects with the error of the hop that failed. */
  async open(): Promise<void> {
    void this.keepUp(await this.complete());
  }

  /** A connection from the last hop. It resolves only once the target has answered. */
  async dial({ host, port }: Endpoint): Promise<MeteredStream> {
    let deadline: AbortSignal | undefined;
    for (;;) {
      const last = this.logins[this.hops.length - 1];
      if (last && !last.isLost) {
        try {
          return await last.stream({ name: host, address: host, port });
        } catch (error) {
          // Often it is a new client that shows a hop to be gone.
          if (!last.isLost) throw error;
        }
      } else {
        deadline ??= AbortSignal.timeout(this.options.waitMs ?? WAIT_MS);
        await once(this.events, 'whole', { signal: deadline }).catch(() => {
          const where = this.fault instanceof SshError ? ` at ${this.fault.host}` : '';
          throw new HoplabError(`the chain is broken${where}`);
        });
      }
    }
  }

  close(): void {
    this.closing.abort();
  }

  /** Logs in to each hop that has no login, and returns the last. */
  private async complete(): Promise<SshConnection> {
    this.logins = this.logins.filter((login) => !login.isLost);
    for (const hop of this.hops.slice(this.logins.length))
      this.logins.push(await SshConnection.open(hop, this.logins.at(-1), undefined, this.closing.signal));
    const last = this.logins.at(-1);
    if (!last) throw new HoplabError('A chain needs at least one hop.');
    this.events.emit('whole');
    return last;
  }

  /** The last login is lost whenever any is, so it is the only one to watch. */
  private async keepUp(first: SshConnection): Promise<void> {
    let last: SshConnection | undefined = first;
    while (last) {
      const [watched, since] = [last, Date.now()];
      this.report(await new Promise((resolve) => watched.onLoss(resolve)));
      // A hop that hangs up right after each login is not hammered.
      last = await this.mend(Math.max(0, since + USUAL_RETRY_MS - Date.now()));
    }
  }

  /** Gives up only when the chain is closed. */
  private async mend(pauseMs: number): Promise<SshConnection | undefined> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      try {
        await sleep(pauseMs, undefined, { signal });
        const last = await this.complete();
        this.fault = undefined;
        this.options.onMended?.();
        return last;
      } catch (error) {
        this.report(error);
        pauseMs = (error instanceof SshError && RETRY_MS[error.failure]) || USUAL_RETRY_MS;
      }
    }
    return undefined;
  }

  private report(error: unknown): void {
    if (!this.closing.signal.aborted && String(error) !== String(this.fault)) this.options.onFault?.(error);
    this.fault = error;
  }
}
