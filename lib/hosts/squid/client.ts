import { type IncomingMessage, request } from 'node:http';
import type { Duplex } from 'node:stream';
import { HTTP_PORT } from '../../model/plan/ports';

export interface ProxyRequest {
  readonly method: 'CONNECT' | 'HEAD';
  readonly host: string;
  readonly port: number;
  /** `user:password` */
  readonly credentials?: string;
}

export interface ProxyAnswer {
  readonly status: number;
  /** Set when the answer is squid's own, such as ERR_ACCESS_DENIED, and not the site's. */
  readonly squidError?: string;
}

/** Under a reserved top-level domain: if squid lets it through, no stranger's server is called. */
export const UNLISTED_SITE = 'unlisted.hoplab.invalid';

const ANSWER_TIMEOUT_MS = 20_000;

export const webRequest = (host: string): ProxyRequest => ({ method: 'HEAD', host, port: HTTP_PORT });

/** Makes one request over an open connection to squid, and reads the head of the answer. */
export function askProxy(
  stream: Duplex,
  { method, host, port, credentials }: ProxyRequest,
): Promise<ProxyAnswer> {
  const authority = `${host}:${port}`;
  return new Promise<ProxyAnswer>((resolve, reject) => {
    const call = request({
      createConnection: () => stream,
      method,
      path: method === 'CONNECT' ? authority : `http://${authority}/`,
      headers: {
        host: authority,
        ...(credentials && { 'proxy-authorization': `Basic ${Buffer.from(credentials).toString('base64')}` }),
      },
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    const onAnswer = ({ statusCode = 0, headers }: IncomingMessage): void =>
      resolve({ status: statusCode, squidError: headers['x-squid-error']?.toString().split(' ')[0] });
    call.on('connect', onAnswer).on('response', onAnswer).on('error', reject).end();
  }).finally(() => stream.destroy());
}
