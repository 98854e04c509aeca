import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import pLimit from 'p-limit';
import { Client, type ClientChannel } from 'ssh2';
import { connectFailure, SshError, type SshFailure } from './errors';
import { fingerprint, keyBlob } from './keys';
import { collect, type ExecOptions, type ExecResult } from './output';

export interface SshTarget {
  /** What messages call this host. */
  readonly name: string;
  readonly address: string;
  readonly port: number;
  readonly user: string;
  /** Unencrypted, in OpenSSH's format. They are tried in order. */
  readonly privateKeys: readonly string[];
  /** The socket of an ssh-agent, whose keys are tried after those. */
  readonly agent?: string;
  /** The host must present one of these. There is no way to trust an unknown key. */
  readonly hostKeys: readonly string[];
  /** Says how to trust the key that a host with no `hostKeys` presents, given as `type base64`. */
  readonly trustAdvice?: (publicKey: string) => string;
}

const CONNECT_TIMEOUT_MS = 10_000;
const LOGIN_TIMEOUT_MS = 30_000;
const KEEPALIVE_MS = 15_000;
/** sshd's MaxSessions is 10, and it counts a session for a moment after its end. */
const SESSIONS_AT_ONCE = 6;
/** SSH_OPEN_ADMINISTRATIVELY_PROHIBITED, RFC 4254 section 5.1. */
const PROHIBITED = 1;

/** One login. Opening the next connection through this one is all it takes to make a chain. */
export class SshConnection {
  private readonly sessions = pLimit(SESSIONS_AT_ONCE);
  private closed = false;

  private constructor(
    readonly target: SshTarget,
    private readonly client: Client,
    private readonly socket: Duplex,
  ) {
    client.on('close', () => (this.closed = true));
  }

  static async open(
    target: SshTarget,
    via?: SshConnection,
    timeoutMs = CONNECT_TIMEOUT_MS,
  ): Promise<SshConnection> {
    const socket = await (via ? via.forward(target, timeoutMs) : dial(target, timeoutMs));
    try {
      return new SshConnection(target, await logIn(target, socket), socket);
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  /** A TCP connection made by this host. It resolves only once the far end has answered. */
  forward(to: Destination, timeoutMs = CONNECT_TIMEOUT_MS): Promise<Duplex> {
    const route = `${to.address}:${to.port} from ${this.target.name}`;
    return this.openChannel(
      (done) => this.client.forwardOut('127.0.0.1', 0, to.address, to.port, done),
      timeoutMs,
      () => new SshError(to.name, 'timeout', `no answer at ${route}`),
      (error) =>
        error.reason === PROHIBITED
          ? new SshError(
              this.target.name,
              'forwarding denied',
              `${this.target.user} may not open ${to.address}:${to.port}`,
            )
          : new SshError(to.name, connectFailure(error.message), `${route}: ${lastClause(error.message)}`),
    );
  }

  exec(command: string, options: ExecOptions): Promise<ExecResult> {
    const { name } = this.target;
    return this.sessions(async () => {
      const channel = await this.openChannel(
        (done) => this.client.exec(command, done),
        LOGIN_TIMEOUT_MS,
        () => new SshError(name, 'timeout', 'no session was opened'),
        () => new SshError(name, 'login', `${this.target.user} may not run commands`),
      );
      return collect(name, channel, options);
    });
  }

  close(): void {
    this.client.end();
    // A dead peer never answers the goodbye, and must not keep the process alive.
    setTimeout(() => this.socket.destroy(), 1000).unref();
  }

  private openChannel(
    request: (done: (error: Error | undefined, channel: ClientChannel) => void) => void,
    timeoutMs: number,
    onTimeout: () => SshError,
    onRefusal: (error: Error & { reason?: unknown }) => SshError,
  ): Promise<ClientChannel> {
    return new Promise((resolve, reject) => {
      const lost = (): void => reject(new SshError(this.target.name, 'dropped', 'the connection was lost'));
      let late = false;
      const timer = setTimeout(() => {
        late = true;
        reject(onTimeout());
      }, timeoutMs);
      try {
        request((error, channel) => {
          clearTimeout(timer);
          if (error) return this.closed ? lost() : reject(onRefusal(error));
          if (late) channel.destroy();
          else resolve(channel);
        });
      } catch {
        clearTimeout(timer);
        lost();
      }
    });
  }
}

export type Destination = Pick<SshTarget, 'name' | 'address' | 'port'>;

function dial({ name, address, port }: Destination, timeoutMs: number): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const socket = connect({ host: address, port, noDelay: true, timeout: timeoutMs });
    const fail = (failure: SshFailure, detail: string): void => {
      socket.destroy();
      reject(new SshError(name, failure, detail));
    };
    socket.once('timeout', () => fail('timeout', `no answer at ${address}:${port}`));
    socket.once('error', (error) => fail(connectFailure(error.message), error.message));
    socket.once('connect', () => resolve(socket.setTimeout(0)));
  });
}

function logIn(target: SshTarget, socket: Duplex): Promise<Client> {
  const pinned = target.hostKeys.map(keyBlob);
  return new Promise((resolve, reject) => {
    const fail = (failure: SshFailure, detail: string): void =>
      reject(new SshError(target.name, failure, detail));
    new Client()
      .on('ready', function (this: Client) {
        resolve(this);
      })
      .on('error', ({ level, message }) => {
        if (level === 'client-authentication') fail('login', `the key for ${target.user} was not accepted`);
        else if (level === 'client-timeout') fail('timeout', 'the port is open, but SSH does not answer');
        else fail('dropped', message);
      })
      .on('close', () => fail('dropped', 'the host hung up before the login'))
      .connect({
        sock: socket,
        username: target.user,
        // Skips the usual attempt with no key, which costs a round trip on every hop.
        authHandler: [
          ...target.privateKeys.map((key) => ({ type: 'publickey' as const, username: target.user, key })),
          ...(target.agent ? [{ type: 'agent' as const, username: target.user, agent: target.agent }] : []),
        ],
        readyTimeout: LOGIN_TIMEOUT_MS,
        keepaliveInterval: KEEPALIVE_MS,
        hostVerifier: (presented: Buffer): boolean => {
          if (pinned.some((key) => key.equals(presented))) return true;
          fail(
            'host key',
            `it presented ${fingerprint(presented)}, not ${pinned.map(fingerprint).join(' or ')}`,
          );
          return false;
        },
      });
  });
}

function lastClause(message: string): string {
  return message.slice(message.lastIndexOf(':') + 1).trim();
}
