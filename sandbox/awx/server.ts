// A strict stand-in for the part of AWX's web API that sets up container groups and inventories.
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { isObject } from '../../lib/base/records';
import { AWX_TOKEN } from '../logins';
import type { Reply } from '../reply';
import { Jobs } from './jobs';
import { type Fields, Refusal, refusal } from './replies';
import { type Backend, route } from './routes';
import { Store } from './store';

/** A user's who may only read. */
export const AWX_READER_TOKEN = 'hoplabSandboxReaderToken000000';
/** That of an admin of the organization org1. */
export const AWX_ORG1_TOKEN = 'hoplabSandboxOrg1AdminToken000';
/** A second superuser's, with the scope "read" alone. */
export const AWX_READ_SCOPE_TOKEN = 'hoplabSandboxReadScopeToken000';

const USERNAMES = new Map([
  [AWX_READ_SCOPE_TOKEN, 'auditor'],
  [AWX_TOKEN, 'admin'],
  [AWX_READER_TOKEN, 'alice'],
  [AWX_ORG1_TOKEN, 'olga'],
]);

export interface AwxOptions {
  readonly address: string;
  /** 0 takes any free port. */
  readonly port: number;
  /** PEM contents. */
  readonly tls: { readonly key: string; readonly cert: string };
  /** @default '/api/v2/' */
  readonly prefix?: '/api/v2/' | '/api/controller/v2/';
  /** How long an inventory stays pending deletion. @default 2 seconds */
  readonly deletionMs?: number;
  /** How long an ended job goes on "processing events". @default 1 second */
  readonly eventsMs?: number;
  /** The clock for those two. @default Date.now */
  readonly now?: () => number;
}

export interface RecordedRequest {
  readonly method: string;
  /** Path and query. */
  readonly url: string;
}

/** Replaces the answer to the next request with this method whose URL ends in `path`. */
export interface Fault extends Reply {
  readonly method: string;
  readonly path: string;
  /** Carries the request out before failing. */
  readonly afterEffect?: boolean;
}

export interface AwxStandIn {
  readonly port: number;
  readonly requests: RecordedRequest[];
  failNext(...faults: Fault[]): void;
  close(): Promise<void>;
}

function decode({ headers }: IncomingMessage, content: string): Fields {
  if (!content) return {};
  if (!headers['content-type']?.startsWith('application/json')) throw refusal(415, 'Unsupported media type.');
  let body: unknown;
  try {
    body = JSON.parse(content);
  } catch {
    throw refusal(400, 'JSON parse error.');
  }
  if (!isObject(body)) throw refusal(400, 'The body must be a JSON object.');
  return body;
}

function answer(backend: Backend, request: IncomingMessage, content: string): Reply {
  try {
    const url = new URL(request.url ?? '', 'https://awx.invalid');
    const handler = route(backend, url);
    const token = /^Bearer (.+)$/.exec(request.headers.authorization ?? '')?.[1];
    const [user] = backend.store.all('users', { username: USERNAMES.get(token ?? '') });
    if (!user) throw refusal(401, 'No valid token was provided.');
    const body = decode(request, content);
    return handler({
      method: request.method ?? '',
      url,
      body,
      user,
      mayWrite: token !== AWX_READ_SCOPE_TOKEN,
    });
  } catch (error) {
    return error instanceof Refusal ? error : refusal(500, String(error));
  }
}

export async function startAwx(options: AwxOptions): Promise<AwxStandIn> {
  const { prefix = '/api/v2/', deletionMs = 2000, eventsMs = 1000, now = Date.now } = options;
  const store = new Store();
  const backend: Backend = {
    store,
    jobs: new Jobs(store, eventsMs, now),
    prefix,
    deletionMs,
    now,
    deletions: new Map(),
  };
  const requests: RecordedRequest[] = [];
  const faults: Fault[] = [];

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url = '' } = request;
    const content = await text(request);
    requests.push({ method, url });
    const index = faults.findIndex((fault) => fault.method === method && url.endsWith(fault.path));
    const [fault] = index < 0 ? [] : faults.splice(index, 1);
    if (fault?.afterEffect) answer(backend, request, content);
    const { status, headers, body } = fault ?? answer(backend, request, content);
    const type = body === undefined ? {} : { 'Content-Type': 'application/json' };
    response.writeHead(status, { ...type, ...headers }).end(JSON.stringify(body));
  }

  const server = createServer(options.tls, (request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  await once(server.listen(options.port, options.address), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    requests,
    failNext: (...more) => void faults.push(...more),
    close: async () => {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
