import { setTimeout as sleep } from 'node:timers/promises';
import { SshConnection } from './connection';
import { SshError, type SshFailure } from './errors';
import type { SshTarget } from './target';

/** How to log in to a host, and which host it is reached through. */
export interface Route extends SshTarget {
  readonly via?: string;
}

export interface TunnelOptions {
  /** How long each host may take to come up. @default 0 */
  readonly waitMs?: number;
  /** Whether a wrong host key or a failed login may only mean that cloud-init is not done. @default false */
  readonly firstBoot?: boolean;
  readonly onWait?: (error: SshError) => void;
}

const QUICK_RETRY_MS = 1000;
/** sshd adds up to 5 s of penalty for a failed login and locks the source out at 15 s. This pace never adds up. */
const PENALISED_RETRY_MS = 6000;
const FIRST_BOOT_GRACE_MS = 45_000;
const NOT_YET_LISTENING: readonly SshFailure[] = ['timeout', 'refused', 'unreachable'];
/** No wait for the host mends these. */
const LASTING: readonly SshFailure[] = ['algorithms', 'no plugin', 'no session'];

/** Reaches hosts through chains of any length, logging in once to each however many lie behind it. */
export class Chain {
  private readonly connections = new Map<string, Promise<SshConnection>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly routeTo: (host: string) => Route,
    private readonly options: TunnelOptions = {},
  ) {}

  /** Rejects with the error of the first hop that failed. */
  connect(host: string): Promise<SshConnection> {
    const connection = this.connections.get(host) ?? this.open(host);
    this.connections.set(host, connection);
    return connection;
  }

  /** Ends the login to one host, so that the next `connect` makes a new one. */
  async forget(host: string): Promise<void> {
    const connection = this.connections.get(host);
    this.connections.delete(host);
    (await connection?.catch(() => undefined))?.close();
  }

  async close(): Promise<void> {
    this.closing.abort();
    const settled = await Promise.allSettled(this.connections.values());
    for (const result of settled) if (result.status === 'fulfilled') result.value.close();
  }

  private async open(host: string): Promise<SshConnection> {
    const route = this.routeTo(host);
    const via = route.via === undefined ? undefined : await this.connect(route.via);
    const deadline = Date.now() + (this.options.waitMs ?? 0);
    let graceEnd: number | undefined;
    for (;;) {
      try {
        return await SshConnection.open(route, via);
      } catch (error) {
        // An error that names the hop before is not mended by waiting for this host.
        if (!(error instanceof SshError) || error.host !== route.name) throw error;
        if (LASTING.includes(error.failure)) throw error;
        if (error.failure === 'login' || error.failure === 'host key') {
          graceEnd ??= this.options.firstBoot ? Date.now() + FIRST_BOOT_GRACE_MS : 0;
          if (Date.now() >= graceEnd) throw error;
        }
        const pause = NOT_YET_LISTENING.includes(error.failure) ? QUICK_RETRY_MS : PENALISED_RETRY_MS;
        if (Date.now() + pause > deadline) throw error;
        this.options.onWait?.(error);
        await sleep(pause, undefined, { signal: this.closing.signal });
      }
    }
  }
}
