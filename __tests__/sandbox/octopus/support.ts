import type { IncomingHttpHeaders } from 'node:http';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { OCTOPUS_API_KEY } from '../../../sandbox/logins';
import { type Octopus, type OctopusOptions, startOctopus } from '../../../sandbox/octopus/server';
import { localCertificate } from '../../support/https';

export { swaggerFaults } from './swagger';

export interface Answer<T> {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: T;
}

export interface LocalOctopus {
  readonly url: string;
  readonly ca: string;
  readonly apiKey: string;
  readonly server: Octopus;
  api<T = Record<string, unknown>>(
    method: string,
    path: string,
    body?: unknown,
    apiKey?: string,
  ): Promise<Answer<T>>;
  close(): Promise<void>;
}

let tls: { key: string; cert: string } | undefined;

/** The rate limit is off unless asked for. Calls through `api` are recorded and faulted like any other. */
export async function startLocalOctopus(
  options: Partial<Omit<OctopusOptions, 'address' | 'tls'>> = {},
): Promise<LocalOctopus> {
  tls ??= localCertificate();
  const ca = tls.cert;
  const server = await startOctopus({
    apiPort: 0,
    pollingPort: 0,
    rateLimit: false,
    ...options,
    address: '127.0.0.1',
    tls,
  });
  const url = `https://localhost:${server.apiPort}`;

  function api<T>(
    method: string,
    path: string,
    body?: unknown,
    apiKey = OCTOPUS_API_KEY,
  ): Promise<Answer<T>> {
    const headers = { 'X-Octopus-ApiKey': apiKey, 'Content-Type': 'application/json' };
    return new Promise((resolve, reject) => {
      const settings = { method, headers, ca, family: 4, signal: AbortSignal.timeout(10_000) };
      request(url + path, settings, (response) => {
        text(response)
          .then((content) => (content ? JSON.parse(content) : undefined) as T)
          .then(
            (parsed) =>
              resolve({ status: response.statusCode ?? 0, headers: response.headers, body: parsed }),
            reject,
          );
      })
        .on('error', reject)
        .end(JSON.stringify(body));
    });
  }

  return { url, ca, apiKey: OCTOPUS_API_KEY, server, api, close: () => server.close() };
}

export const POLLING_ENDPOINT = {
  CommunicationStyle: 'TentacleActive',
  Uri: `poll://${'a'.repeat(20)}/`,
  Thumbprint: 'AB'.repeat(20),
};

/** A valid body for a machine in the default space. */
export function machineNamed(Name: string, changes: object = {}): object {
  return { Name, EnvironmentIds: ['Environments-1'], Roles: ['web'], Endpoint: POLLING_ENDPOINT, ...changes };
}
