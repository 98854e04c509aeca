import { setTimeout as sleep } from 'node:timers/promises';
import { clamp } from 'es-toolkit';
import { HoplabError, messageOf } from '../../base/errors';
import { redact } from '../../base/secrets';
import { type Answer, type Call, httpsSender, type Send, type Transport } from './send';

export interface ApiOptions extends Transport {
  /** What messages call the server. */
  readonly name: string;
  readonly url: string;
  /** Sent with every call. @default none */
  readonly headers?: Call['headers'];
  /** What to do about a 401 or 403. */
  readonly ifRefused: string;
}

/** Whether parsed JSON is what the real server sends. Any field may be missing, or of another type. */
export type Recognises<T> = (value: Partial<T>) => boolean;

const DEFAULT_DEADLINE_SECONDS = 120;
const ATTEMPT_TIMEOUT_MS = 30_000;
const LONGEST_BODY_READ = 100_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
/** The codes of a lost or refused connection, and undici's words for a proxy that cannot reach the server. */
const PASSING_FAULT =
  /^(ECONN(REFUSED|RESET)|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|EAI_AGAIN|UND_ERR_(SOCKET|PRX_CONN))\b|Proxy response \((429|5)/;

/** How long one call may go on, retries included. */
export function apiDeadlineMs(): number {
  return (Number(process.env.HOPLAB_API_TIMEOUT) || DEFAULT_DEADLINE_SECONDS) * 1000;
}

/** How long one attempt may take, if the call has this much time left. */
export const attemptMs = (leftMs = apiDeadlineMs()): number => clamp(leftMs, 1000, ATTEMPT_TIMEOUT_MS);

/** HTTPS calls to one server. 429, 5xx and lost connections are retried until the deadline. */
export class ApiClient {
  private readonly send: Send;

  constructor(private readonly options: ApiOptions) {
    this.send = httpsSender(options, attemptMs());
  }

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

  /** undici's own retries count attempts and know no deadline, and resume a broken answer with a Range request. */
  private async withRetries(method: string, path: string, body?: object): Promise<Answer> {
    const { url, headers } = this.options;
    const deadline = Date.now() + apiDeadlineMs();
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      let fault: string;
      let wait = pause;
      try {
        const answer = await this.send(
          url + path,
          { method, headers, body },
          attemptMs(deadline - Date.now()),
        );
        if (answer.status !== 429 && answer.status < 500) return answer;
        fault = `${method} ${path} gave ${summaryOf(answer)}`;
        wait = Math.max(pause, answer.retryAfterMs);
      } catch (error) {
        const { code = '' } = error as NodeJS.ErrnoException;
        fault = messageOf(error) || code;
        if (!PASSING_FAULT.test(`${code} ${fault}`)) throw this.unreachable(fault, code);
      }
      if (Date.now() + wait > deadline) throw this.unreachable(`${fault}, for ${apiDeadlineMs() / 1000} s`);
      await sleep(wait);
    }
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
