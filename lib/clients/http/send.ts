import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import type { Dispatcher } from 'undici';

/** Opens a TCP connection to the server some other way than directly, such as through a chain. */
export type Dial = () => Promise<Duplex>;

export interface Transport {
  /** @default Node's own CAs, and no client certificate */
  readonly tls?: ConnectionOptions;
  /** The URL of a proxy, or '' for none. @default what HTTPS_PROXY and NO_PROXY say */
  readonly proxy?: string;
  /** Takes the place of a proxy. @default none */
  readonly dial?: Dial;
}

export interface Call {
  readonly method: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as JSON. */
  readonly body?: object;
}

export interface Answer {
  readonly status: number;
  readonly body: string;
}

export type Send = (
  url: string,
  call: Call,
  timeoutMs?: number,
) => Promise<Answer & { retryAfterMs: number }>;

/** Makes single HTTPS calls that share their connections. None takes longer than `longestMs`. */
export function httpsSender(transport: Transport, longestMs: number): Send {
  let dispatcher: Dispatcher | undefined;
  return async (url, { method, headers, body }, timeoutMs = longestMs) => {
    if (new URL(url).protocol !== 'https:') throw new Error('only https is supported');
    // Most commands that import this file make no call, and undici is slow to load.
    const undici = await import('undici');
    const signal = AbortSignal.timeout(timeoutMs);
    const answer = undici
      .request(url, {
        dispatcher: (dispatcher ??= dispatcherFor(undici, transport, longestMs)),
        method,
        headers: { ...(body && { 'content-type': 'application/json' }), ...headers },
        body: body && JSON.stringify(body),
        signal,
      })
      .then(async (response) => ({
        status: response.statusCode,
        body: await response.body.text(),
        retryAfterMs: (Number(response.headers['retry-after']) || 0) * 1000,
      }));
    // undici heeds the signal only once it has a connection.
    const expiry = once(signal, 'abort').then(() => Promise.reject(new Error('expired')));
    return Promise.race([answer, expiry]).catch((error: NodeJS.ErrnoException) => {
      const isLate = signal.aborted || /^UND_ERR_.*TIMEOUT/.test(error.code ?? '');
      throw isLate ? Object.assign(new Error('no answer'), { code: 'ETIMEDOUT' }) : error;
    });
  };
}

function dispatcherFor(
  { Agent, buildConnector, EnvHttpProxyAgent, Pool }: typeof import('undici'),
  { tls, proxy, dial }: Transport,
  timeout: number,
): Dispatcher {
  const connect = { ...tls, timeout };
  if (dial) {
    const secure = buildConnector(connect);
    return new Agent({
      connect: (options, done) =>
        void dial()
          .then((socket) => secure({ ...options, httpSocket: socket as Socket }, done))
          .catch((error: Error) => done(error, null)),
    });
  }
  const address = proxy ?? (process.env.https_proxy || process.env.HTTPS_PROXY || '');
  return new EnvHttpProxyAgent({
    connect,
    // undici would also send HTTPS through HTTP_PROXY, and would refuse the bare host:port that curl takes.
    httpProxy: '',
    httpsProxy: address.replace(/^(?!\w+:\/\/)(?=.)/, 'http://'),
    noProxy: proxy && '',
    proxyTls: { timeout },
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: timeout }),
  });
}
