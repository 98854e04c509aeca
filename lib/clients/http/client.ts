import { once } from 'node:events';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { Agent, request, type RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type SecureContextOptions } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { HoplabError, messageOf } from '../../base/errors';
import { redact } from '../../base/secrets';

/** Opens a TCP connection to the server some other way than directly, such as through a chain. */
export type Dial = () => Promise<Duplex>;

export interface ApiOptions {
  /** What messages call the server. */
  readonly name: string;
  readonly url: string;
  /** Sent with every call. @default none */
  readonly headers?: OutgoingHttpHeaders;
  /** @default Node's own CAs, and no client certificate */
  readonly tls?: Pick<SecureContextOptions, 'ca' | 'cert' | 'key'>;
  /** @default directly, or through the proxy that HTTPS_PROXY names */
  readonly dial?: Dial;
  /** What to do about a 401 or 403. */
  readonly ifRefused: string;
}

export interface Answer {
  readonly status: number;
  readonly body: string;
}

/** Whether parsed JSON is what the real server sends. Any field may be missing, or of another type. */
export type Recognises<T> = (value: Partial<T>) => boolean;

const DEFAULT_DEADLINE_SECONDS = 120;
const ATTEMPT_TIMEOUT_MS = 30_000;
const LONGEST_BODY_READ = 100_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const PASSING_FAULT =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN|ABORT_ERR)$/;

/** How long one call may go on, retries included. */
export function apiDeadlineMs(): number {
  return (Number(process.env.HOPLAB_API_TIMEOUT) || DEFAULT_DEADLINE_SECONDS) * 1000;
}

/** HTTPS calls to one server. 429, 5xx and lost connections are retried until the deadline. */
export class ApiClient {
  // An inventory takes hundreds of calls, and a handshake costs more than most of them.
  private readonly agent = new Agent({ keepAlive: true });

  constructor(private readonly options: ApiOptions) {}

  /** Throws unless the answer has a 2xx status or one of `accepted`, and is no web page, which no API here sends. */
  async call(method: string, path: string, body?: object, accepted: readonly number[] = []): Promise<Answer> {
    const answer = await this.probe(method, path, body, accepted);
    if (answer.body.trimStart().startsWith('<')) {
      throw this.notItsAnswer(`${method} ${path} gave a web page with the status ${answer.status}`);
    }
    return answer;
  }

  /** Like `call`, for a path that the server may not have, and may then answer with a web page. */
  async probe(
    method: string,
    path: string,
    body?: object,
    accepted: readonly number[] = [],
  ): Promise<Answer> {
    const { name, url, ifRefused } = this.options;
    const answer = await this.withRetries(method, path, body);
    if (answer.status < 300 || accepted.includes(answer.status)) return answer;
    const isRefusal = answer.status === 401 || answer.status === 403;
    throw new HoplabError(
      `${name} at ${url} ${isRefusal ? 'refused' : 'failed'} ${method} ${path}: ${summaryOf(answer)}` +
        (isRefusal ? `\n  Remedy: ${ifRefused}` : ''),
    );
  }

  async json<T>(method: string, path: string, body?: object, recognises?: Recognises<T>): Promise<T> {
    return this.parse<T>(await this.call(method, path, body), recognises);
  }

  parse<T>(answer: Answer, recognises: Recognises<T> = () => true): T {
    const value = jsonIn<T>(answer);
    if (value && recognises(value)) return value as T;
    throw this.notItsAnswer(`an answer with the status ${answer.status} is not the JSON that it sends`);
  }

  /** For an answer that came from a proxy, a login page or another server. */
  notItsAnswer(evidence: string): HoplabError {
    const { name, url } = this.options;
    return new HoplabError(
      `Something other than ${name} answered at ${url}: ${evidence}.\n` +
        `  Remedy: check that this is the address of ${name}, and that no proxy or login page answers in its place`,
    );
  }

  private async withRetries(method: string, path: string, body?: object): Promise<Answer> {
    const deadline = Date.now() + apiDeadlineMs();
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      let fault: string;
      let wait = pause;
      try {
        const timeoutMs = Math.max(1000, Math.min(ATTEMPT_TIMEOUT_MS, deadline - Date.now()));
        const { retryAfterMs, ...answer } = await this.attempt(method, path, body, timeoutMs);
        if (answer.status !== 429 && answer.status < 500) return answer;
        fault = `${method} ${path} gave ${summaryOf(answer)}`;
        wait = Math.max(pause, retryAfterMs);
      } catch (error) {
        const { code = '' } = error as NodeJS.ErrnoException;
        fault = code === 'ABORT_ERR' ? 'no answer' : messageOf(error) || code;
        if (!PASSING_FAULT.test(code)) throw this.unreachable(fault, code);
      }
      if (Date.now() + wait > deadline) throw this.unreachable(`${fault}, for ${apiDeadlineMs() / 1000} s`);
      await sleep(wait);
    }
  }

  private async attempt(
    method: string,
    path: string,
    body: object | undefined,
    timeoutMs: number,
  ): Promise<Answer & { retryAfterMs: number }> {
    const url = new URL(this.options.url + path);
    const signal = AbortSignal.timeout(timeoutMs);
    const call = request(url, {
      ...(await this.transport(url, signal)),
      method,
      headers: { ...this.options.headers, ...(body && { 'content-type': 'application/json' }) },
      signal,
    });
    try {
      const [response] = (await once(call.end(body && JSON.stringify(body)), 'response', { signal })) as [
        IncomingMessage,
      ];
      const retryAfterMs = (Number(response.headers['retry-after']) || 0) * 1000;
      return { status: response.statusCode ?? 0, body: await text(response), retryAfterMs };
    } finally {
      call.on('error', () => undefined).destroy();
    }
  }

  private async transport(url: URL, signal: AbortSignal): Promise<RequestOptions> {
    const { tls, dial } = this.options;
    if (dial) {
      const socket = await dial();
      // With no agent, Node takes the default port for 80 and writes that into the Host header.
      return {
        defaultPort: 443,
        createConnection: () => connect({ ...tls, socket, servername: url.hostname }),
      };
    }
    const proxy = getProxyForUrl(url.href);
    return { ...tls, agent: proxy ? new HttpsProxyAgent(proxy, { signal }) : this.agent };
  }

  private unreachable(fault: string, code = ''): HoplabError {
    const remedy = /CERT|SIGNATURE/.test(code)
      ? "give the bundle of the CA that signed the server's certificate, and use a name that is in it"
      : 'check its address, and that it is up and admits this machine';
    return new HoplabError(
      `Cannot reach ${this.options.name} at ${this.options.url}: ${fault}\n  Remedy: ${remedy}`,
    );
  }
}

/** The object or array in an answer, if it holds one. */
export function jsonIn<T>({ body }: Answer): Partial<T> | undefined {
  try {
    const value: unknown = JSON.parse(body);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Secrets go before the text is cut, which could leave too little of one to be recognised. */
function summaryOf({ status, body }: Answer): string {
  return `${status} ${redact(body.slice(0, LONGEST_BODY_READ)).replace(/\s+/g, ' ').slice(0, 300)}`.trim();
}
