import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Chain } from '../../../../lib/clients/ssh/chain';
import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { quote } from '../../../../lib/clients/ssh/shell';
import { freePort, listen, makeKey, makeSshd } from '../../../../sandbox/loopback/sshd';
import { toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { slowLink } from './slow-link';

const folder = scratchFolder();
const stranger = makeKey(folder, 'stranger');
const cleanUps = [];
let chains = 0;
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** Real servers hop1 to hop<length>. The other options are by hop name. */
async function chain(length, { routes = {}, settings = {}, stopped = [], ...options } = {}) {
  const hops = {};
  chains += 1;
  for (let n = 1; n <= length; n += 1) {
    const name = `hop${n}`;
    const sshd = (hops[name] = await makeSshd(folder, `${chains}-${name}`, settings[name]));
    Object.assign(sshd.route, { name, via: n > 1 ? `hop${n - 1}` : undefined }, routes[name]);
    cleanUps.push(sshd.stop);
    if (!stopped.includes(name)) await sshd.start();
  }
  const tunnel = new Chain((name) => hops[name].route, options);
  cleanUps.push(() => tunnel.close());
  return { hops, tunnel };
}
const count = (sshd, pattern) => sshd.log.match(pattern)?.length ?? 0;

test('a hop with only post-quantum key exchange fails with a remedy, and is not waited for', async () => {
  const onWait = jest.fn();
  const { tunnel } = await chain(2, {
    settings: { hop2: ['KexAlgorithms mlkem768x25519-sha256'] },
    waitMs: 30_000,
    onWait,
  });
  await expect(tunnel.connect('hop2')).rejects.toThrow(
    /^hop2: algorithms: .*add curve25519-sha256 to KexAlgorithms/,
  );
  expect(onWait).not.toHaveBeenCalled();
});

test('16 hops carry many streams and commands on one login each', async () => {
  const { hops, tunnel } = await chain(16);
  const { server, port } = await listen((socket) => socket.end('hello'));
  cleanUps.push(() => server.close());

  const answers = await Promise.all(
    Array.from({ length: 20 }, async (_, i) => {
      const last = await tunnel.connect('hop16');
      const stream = await last.forward({ name: 'echo', address: '127.0.0.1', port });
      return (await text(stream)) + (await last.exec(`echo ${i}`, { timeoutMs: 30_000 })).stdout;
    }),
  );
  expect(answers).toEqual(answers.map((_, i) => `hello${i}\n`));
  expect(Object.values(hops).map((sshd) => count(sshd, /Accepted publickey/g))).toEqual(Array(16).fill(1));
});

test("many commands stay within sshd's MaxSessions when their ends and the next starts arrive together", async () => {
  const { route } = (await chain(1)).hops.hop1;
  const link = await slowLink(route.port, { bytesPerTick: 1e6, tickMs: 50 });
  cleanUps.push(link.close);
  const connection = await SshConnection.open({ ...route, port: link.port });
  cleanUps.push(() => connection.close());

  const words = Array.from({ length: 60 }, (_, i) => `${i}\n`);
  const run = (word) => connection.exec(`echo ${word}`, { timeoutMs: 30_000 });
  const answers = await Promise.all(words.map((word) => run(word).then(({ stdout }) => stdout, String)));
  expect(answers).toEqual(words);
});

test.each([
  ['hop2', 'refused', { stopped: ['hop2'] }],
  ['hop1', 'refused', { stopped: ['hop1'] }],
  ['hop2', 'host key', { routes: { hop2: { hostKeys: [stranger.publicKey] } } }],
  ['hop2', 'host key', { routes: { hop2: { hostKeys: [] } } }],
  ['hop2', 'login', { routes: { hop2: { privateKeys: [stranger.privateKey] } } }],
  ['hop2', 'forwarding denied', { settings: { hop2: ['PermitOpen none'] } }],
])('a failure names %s and the cause "%s"', async (host, failure, options) => {
  const { tunnel } = await chain(3, options);
  await expect(tunnel.connect('hop3')).rejects.toMatchObject({ host, failure });
});

test('a host with the wrong key is offered no login', async () => {
  const { hops, tunnel } = await chain(1, {
    routes: { hop1: { hostKeys: [stranger.publicKey] } },
    waitMs: 30_000,
  });
  await expect(tunnel.connect('hop1')).rejects.toThrow(/presented SHA256:\S+, not SHA256:/);
  expect([count(hops.hop1, /Connection from/g), count(hops.hop1, /publickey/g)]).toEqual([1, 0]);
});

test.each(['ecdsa', 'rsa'])('a host with several keys passes when its %s key is pinned', async (type) => {
  const file = join(folder, type);
  execFileSync(toolPath('ssh-keygen'), [
    '-q',
    '-t',
    type,
    '-b',
    type === 'rsa' ? '2048' : '256',
    '-N',
    '',
    '-f',
    file,
  ]);
  const { tunnel } = await chain(1, {
    settings: { hop1: [`HostKey ${file}`] },
    routes: { hop1: { hostKeys: [readFileSync(`${file}.pub`, 'utf8')] } },
  });
  expect((await tunnel.connect('hop1')).isLost).toBe(false);
});

test('an unknown host is refused with its fingerprint and the way to trust it', async () => {
  const { route } = (await chain(1)).hops.hop1;
  const key = route.hostKeys[0].split(' ', 2).join(' ');
  const unknown = { ...route, hostKeys: [], trustAdvice: (presented) => `Add ${presented}` };
  const { message } = await SshConnection.open(unknown).catch((error) => error);
  expect(message.replace(/SHA256:\S{43}/, '#')).toBe(
    `hop1: host key: it presented #, and no key is known for it. Add ${key}`,
  );
});

test.each([
  [/login: there is no key for \S+ and no ssh-agent/, { privateKeys: [] }],
  [
    /login: there is no key file .* ssh-agent at \S+ failed/,
    { privateKeys: [], agent: join(folder, 'gone') },
  ],
  [
    /login: .* not accepted, and the ssh-agent/,
    { privateKeys: [stranger.privateKey], agent: join(folder, 'gone') },
  ],
])('a failed login says why: %s', async (message, hop1) => {
  const { tunnel } = await chain(1, { routes: { hop1 } });
  await expect(tunnel.connect('hop1')).rejects.toThrow(message);
});

test('a booting hop is waited for, without logging in again to the hops before it', async () => {
  let waits = 0;
  const { hops, tunnel } = await chain(3, {
    stopped: ['hop2'],
    waitMs: 30_000,
    onWait: () => (waits += 1) === 2 && hops.hop2.start(),
  });
  await tunnel.connect('hop3');
  expect(Object.values(hops).map((sshd) => count(sshd, /Connection from/g))).toEqual([1, 1, 1]);
});

test("retrying a login at first boot does not trip sshd's penalties, as hasty retries do", async () => {
  const routes = { hop1: { privateKeys: [stranger.privateKey] } };
  const failures = [];
  const onWait = ({ failure }) => failures.push(failure) === 5 && void patient.tunnel.close();
  const patient = await chain(1, { routes, firstBoot: true, waitMs: 600_000, onWait });
  await expect(patient.tunnel.connect('hop1')).rejects.toThrow('aborted');
  expect(failures).toEqual(Array(5).fill('login'));
  expect(patient.hops.hop1.log).not.toMatch(/drop connection/);

  const hasty = await chain(1, { routes });
  // sshd counts a failure only once its process has ended, and the log comes later still.
  for (let attempt = 0; attempt < 100 && !hasty.hops.hop1.log.includes('drop connection'); attempt += 1)
    await SshConnection.open(hasty.hops.hop1.route).catch(() => {});
  expect(hasty.hops.hop1.log).toMatch(/drop connection.*penalty/);
});

test('waiting ends at its deadline', async () => {
  const { tunnel } = await chain(1, { routes: { hop1: { port: await freePort() } }, waitMs: 1500 });
  await expect(tunnel.connect('hop1')).rejects.toMatchObject({ failure: 'refused' });
});

test('a command gives its status and both streams, its words stay text, and it has a deadline', async () => {
  const connection = await (await chain(1)).tunnel.connect('hop1');
  const word = `it's $(id) \`id\` "é"`;
  expect(
    await connection.exec(`echo ${quote(word)}; cat >&2; exit 3`, { stdin: 'in', timeoutMs: 60_000 }),
  ).toEqual({
    code: 3,
    stdout: `${word}\n`,
    stderr: 'in\n',
  });
  await expect(connection.exec('tail -f /dev/null', { timeoutMs: 100 })).rejects.toMatchObject({
    failure: 'timeout',
  });
});
