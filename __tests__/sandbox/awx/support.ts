import { once } from 'node:events';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { startAwx } from '../../../sandbox/awx/server';
import { AWX_TOKEN } from '../../../sandbox/logins';
import { localCertificate } from '../../support/https';

export const pem = (body, label = 'OPENSSH PRIVATE KEY') =>
  `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;

let usual;

/** A stand-in on loopback. `api` takes a path under the prefix, or one that starts with a slash. */
export async function startLocalAwx({ tls = (usual ??= localCertificate()), ...options } = {}) {
  const settings = { prefix: '/api/v2/', deletionMs: 20, eventsMs: 0, ...options };
  const server = await startAwx({ ...settings, address: '127.0.0.1', port: 0, tls });
  const url = `https://127.0.0.1:${server.port}`;
  const secureContext = createSecureContext({ ca: tls.cert });

  async function api(method, path, body = undefined, token = AWX_TOKEN) {
    const call = request(url + (path.startsWith('/') ? path : settings.prefix + path), {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      secureContext,
      signal: AbortSignal.timeout(10_000),
    });
    const [response] = await once(call.end(JSON.stringify(body)), 'response');
    const content = await text(response);
    return { status: response.statusCode, body: content ? JSON.parse(content) : undefined };
  }

  const all = async (path) => (await api('GET', path)).body.results;
  return {
    url,
    ca: tls.cert,
    server,
    api,
    all,
    names: async (path) => (await all(path)).map(({ name }) => name).sort(),
    idOf: async (collection, value, field = 'name') =>
      (await all(`${collection}/?${field}=${encodeURIComponent(value)}`))[0].id,
    objects: async () => (await api('GET', '/sandbox/objects/')).body,
    async add(collection, fields) {
      const { status, body } = await api('POST', `${collection}/`, fields);
      if (status !== 201) throw new Error(`${status} ${JSON.stringify(body)}`);
      return body.id;
    },
  };
}
