// A strict stand-in for the part of the Octopus Deploy server that enrolment uses.
import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { OCTOPUS_API_KEY } from '../logins';
import type { Reply } from '../reply';
import { createIdentity, thumbprintOf } from './halibut';
import { HealthChecker } from './health';
import { ALL_PERMISSIONS } from './permissions';
import { Refusal } from './replies';
import { type Backend, route } from './routes';
import { Store } from './store';

export interface OctopusOptions {
  readonly address: string;
  /** 0 takes any free port. */
  readonly apiPort: number;
  readonly pollingPort: number;
  /** PEM contents, for the API. */
  readonly tls: { readonly key: string | Buffer; readonly cert: string | Buffer };
  /** Whether every tenth request is answered 429. @default true */
  readonly rateLimit?: boolean;
  /** How long a health task keeps trying. @default 8 seconds */
  readonly healthTimeoutMs?: number;
}

export interface Fault {
  readonly status: number;
  /** Seconds, or the header's exact text. */
  readonly retryAfter?: number | string;
  /** Waits for a request with this method. */
  readonly method?: string;
  /** Carries the request out before failing. */
  readonly afterEffect?: boolean;
}

export interface RecordedRequest {
  readonly method: string;
  /** Path and query. */
  readonly url: string;
  /** Parsed if it is JSON, otherwise the text; undefined if empty. */
  readonly body: unknown;
}

export interface Octopus {
  readonly apiPort: number;
  readonly pollingPort: number;
  /** What Tentacles must trust. */
  readonly thumbprint: string;
  readonly requests: RecordedRequest[];
  /** Leaves the API key with these permissions. At first it has all. */
  permit(permissions: readonly string[]): void;
  /** Each fault spoils one request, in order. */
  failNext(...faults: Fault[]): void;
  close(): Promise<void>;
}

const RATE_LIMIT: Fault = { status: 429, retryAfter: 1 };

function decode(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body || undefined;
  }
}

function answer(backend: Backend, request: IncomingMessage, { method, url, body }: RecordedRequest): Reply {
  try {
    if (request.headers['x-octopus-apikey'] !== OCTOPUS_API_KEY) {
      throw new Refusal(401, 'You must be logged in to perform this action. Please provide a valid API key.');
    }
    return route(backend, { method, url: new URL(url, 'https://octopus.invalid'), body });
  } catch (error) {
    return (error instanceof Refusal ? error : new Refusal(500, String(error))).reply;
  }
}

function faultReply({ status, retryAfter }: Fault): Reply {
  const { reply } = new Refusal(status, STATUS_CODES[status] ?? 'The request failed.');
  return retryAfter === undefined ? reply : { ...reply, headers: { 'Retry-After': String(retryAfter) } };
}

function send(response: ServerResponse, { status, headers, body }: Reply): void {
  const type = body === undefined ? {} : { 'Content-Type': 'application/json; charset=utf-8' };
  response.writeHead(status, { ...type, ...headers }).end(JSON.stringify(body));
}

async function listen(server: Server, address: string, port: number): Promise<number> {
  await once(server.listen(port, address), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function startOctopus(options: OctopusOptions): Promise<Octopus> {
  const { address, rateLimit = true, healthTimeoutMs = 8000 } = options;
  const store = new Store();
  const identity = await createIdentity();
  const thumbprint = thumbprintOf(identity.certificate);
  const health = new HealthChecker(store, identity, address, healthTimeoutMs);
  const backend: Backend = {
    store,
    thumbprint,
    permissions: ALL_PERMISSIONS,
    startTask: (task) => void health.run(task),
  };
  const requests: RecordedRequest[] = [];
  const faults: Fault[] = [];
  let served = 0;

  function nextFault(method: string): Fault | undefined {
    served += 1;
    const index = faults.findIndex((fault) => (fault.method ?? method) === method);
    if (index >= 0) return faults.splice(index, 1)[0];
    return rateLimit && served % 10 === 0 ? RATE_LIMIT : undefined;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const call = { method: request.method ?? '', url: request.url ?? '', body: decode(await text(request)) };
    requests.push(call);
    const fault = nextFault(call.method);
    if (fault?.afterEffect) answer(backend, request, call);
    send(response, fault ? faultReply(fault) : answer(backend, request, call));
  }

  const api = createHttpsServer(options.tls, (request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  const polling = createServer((socket) => void health.accept(socket));

  async function close(): Promise<void> {
    const closed = [api, polling].map((server) => new Promise((resolve) => server.close(resolve)));
    api.closeAllConnections();
    health.close();
    await Promise.all(closed);
  }

  try {
    return {
      apiPort: await listen(api, address, options.apiPort),
      pollingPort: await listen(polling, address, options.pollingPort),
      thumbprint,
      requests,
      permit: (permissions) => void (backend.permissions = permissions),
      failNext: (...more) => void faults.push(...more),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
