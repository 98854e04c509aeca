import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { InputError } from '../../../../lib/base/errors';
import { parseForward, parseListenAddress } from '../../../../lib/clients/tunnel/addresses';
import { listenOn } from '../../../../lib/clients/tunnel/listener';
import { scratchFolder } from '../../../support/folders';

const folder = scratchFolder();
const greet = (client) => client.end('hello');

test.each([
  ['1080', { host: '127.0.0.1', port: 1080 }],
  ['localhost:1080', { host: '127.0.0.1', port: 1080 }],
  ['[::1]:1080', { host: '::1', port: 1080 }],
  ['/run/a:1', { path: '/run/a:1' }],
])('%s is a place to listen', (input, address) => expect(parseListenAddress(input)).toEqual(address));

test.each([
  ...['0.0.0.0:1', '[::]:1', '*:1', ':1', '127.example.com:1'].map((input) => [input, /not a loopback/]),
  ['65536', /from 1 to 65535/],
  ['localhost', /no place to listen/],
  [`/${'x'.repeat(107)}`, /too long/],
])('%s is not', (input, message) => {
  expect(() => parseListenAddress(input)).toThrow(message);
  expect(() => parseListenAddress(input)).toThrow(InputError);
});

test('forwards are written as for ssh, and stay on loopback', () => {
  expect(parseForward('[::1]:80:[2001:db8::1]:81')).toEqual({
    from: { host: '::1', port: 80 },
    to: { host: '2001:db8::1', port: 81 },
  });
  expect(() => parseForward('0.0.0.0:80:web:80')).toThrow(/not a loopback/);
  expect(() => parseForward('80:web')).toThrow(/no forward/);
});

test("a socket is its owner's alone, is not taken while it lives, and is removed", async () => {
  const path = join(folder, 'live');
  const umask = process.umask(0);
  const listener = await listenOn({ path }, greet);
  expect([process.umask(umask), statSync(path).mode & 0o777]).toEqual([0, 0o600]);
  await expect(listenOn({ path }, greet)).rejects.toThrow(/another program listens there/);
  expect(await text(connect(path))).toBe('hello');
  listener.close();
  expect(existsSync(path)).toBe(false);
});

test('a stale socket is taken over', async () => {
  const path = join(folder, 'stale');
  spawnSync('node', [
    '-e',
    'net.createServer().listen(process.argv[1], () => process.kill(process.pid, 9))',
    path,
  ]);
  expect(statSync(path).isSocket()).toBe(true);
  const listener = await listenOn({ path }, greet);
  expect(await text(connect(path))).toBe('hello');
  listener.close();
});

test('another file is left alone', async () => {
  const path = join(folder, 'notes');
  writeFileSync(path, 'mine');
  await expect(listenOn({ path }, greet)).rejects.toThrow(/is not a socket/);
  expect(readFileSync(path, 'utf8')).toBe('mine');
});
