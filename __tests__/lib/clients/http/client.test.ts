import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { ApiClient } from '../../../../lib/clients/http/client';
import { serveHttps } from '../../../support/https';

let local, answer, tunnels, refusals, proxyAddress;

const proxy = createServer().on('connect', ({ url }, client) => {
  tunnels.push(url);
  if (refusals.length > 0) return client.end(`HTTP/1.1 ${refusals.shift()} No\r\n\r\n`);
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  const target = connect(local.port, '127.0.0.1');
  for (const socket of [client, target]) socket.unref().on('error', () => {});
  client.pipe(target).pipe(client);
});

beforeAll(async () => {
  local = await serveHttps((request, response) => answer(request, response));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  proxyAddress = `127.0.0.1:${proxy.address().port}`;
});
beforeEach(() => {
  [tunnels, refusals] = [[], []];
  answer = (request, response) => response.end(request.headers.host);
  jest.replaceProperty(process, 'env', {});
});
afterAll(() => (proxy.close(), local.server.close().closeAllConnections()));

const client = (options = {}) =>
  new ApiClient({
    name: 'it',
    url: `https://localhost:${local.port}`,
    tls: { ca: local.ca },
    ifRefused: '',
    ...options,
  });
const get = (options) => client(options).call('GET', '/');
/** Like an SSH channel, this is a stream and no socket. */
const dial = async () => {
  const socket = connect(local.port, '127.0.0.1');
  return Duplex.from({ readable: socket, writable: socket }).on('error', () => {});
};

test('a call through a tunnel names the host as a direct call does', async () => {
  expect((await get({ url: 'https://localhost', dial })).body).toBe('localhost');
});

test('a call through a tunnel checks an address against the certificate', async () => {
  expect((await get({ url: 'https://127.0.0.1', dial })).status).toBe(200);
  await expect(get({ url: 'https://127.0.0.2', dial })).rejects.toThrow(/altnames[^]*a name that is in it/);
});

test('a tunnel that cannot be opened says why, and is not tried again', async () => {
  const broken = jest.fn().mockRejectedValue(new Error('hop1: login'));
  await expect(get({ dial: broken })).rejects.toThrow('hop1: login');
  expect(broken).toHaveBeenCalledTimes(1);
});

test.each([
  [1, (at) => ({ HTTPS_PROXY: `http://${at}` })],
  [1, (at) => ({ https_proxy: at })],
  [1, (at) => ({ https_proxy: '', HTTPS_PROXY: at })],
  [0, (at) => ({ HTTPS_PROXY: at, NO_PROXY: 'localhost' })],
  [0, (at) => ({ HTTP_PROXY: `http://${at}` })],
])('the variables lead through the proxy %i times: %s', async (count, variables) => {
  Object.assign(process.env, variables(proxyAddress));
  await get();
  expect(tunnels).toHaveLength(count);
});

test('a proxy that is given overrules NO_PROXY, and the certificate is still checked', async () => {
  process.env.NO_PROXY = '*';
  await expect(get({ proxy: proxyAddress, tls: {} })).rejects.toThrow('self-signed certificate');
  expect(tunnels).toHaveLength(1);
});

test("a proxy's 503 is retried, and its 407 is not", async () => {
  refusals = [503, 407];
  await expect(get({ proxy: `http://me:SECRET@${proxyAddress}` })).rejects.toThrow(/^(?![^]*SECRET).*407/);
  expect(tunnels).toHaveLength(2);
});

test('an answer that breaks off is asked for again, whole', async () => {
  answer = (_, response) => {
    answer = ({ headers }, next) => next.end(headers.range ?? 'whole');
    response.writeHead(200, { 'content-length': 5 }).write('wh', () => response.destroy());
  };
  expect((await get()).body).toBe('whole');
});

test.each([
  ['begins', () => {}],
  ['ends', (_, response) => response.write('{')],
])('an answer that never %s does not outlast the deadline', async (_, stall) => {
  process.env.HOPLAB_API_TIMEOUT = '1';
  answer = stall;
  await expect(get()).rejects.toThrow('no answer, for 1 s');
});

test('nothing is sent without TLS', async () => {
  await expect(get({ url: `http://${proxyAddress}` })).rejects.toThrow('only https');
});
