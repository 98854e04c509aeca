import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeJumpConfig } from '../../../../bench/jobs';
import { Chain } from '../../../../lib/clients/ssh/chain';
import { Uploads } from '../../../../lib/clients/tunnel/drain';
import { listenOn } from '../../../../lib/clients/tunnel/listener';
import { relay } from '../../../../lib/clients/tunnel/relay';
import { freePort, startSshds } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { slowLink } from '../ssh/slow-link';
import { HOPLAB, socksConnect, startTunnel, until } from './support';

const SIZE = 3_000_000;
/** Lets the command finish sending whether or not anyone reads. */
const ROOMY = 's.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1_000_000)';
const folder = scratchFolder();
const cleanUps = [];
let hops, link, config;

beforeAll(async () => {
  hops = await startSshds(folder, 'hop', 2);
});
afterAll(() => Promise.all(hops.map((hop) => hop.stop())));
beforeEach(async () => {
  link = await slowLink(hops[0].route.port, { bytesPerTick: 20_000, tickMs: 10 });
  cleanUps.push(() => link.close());
  config = writeJumpConfig(
    folder,
    [{ ...hops[0], route: { ...hops[0].route, port: link.port } }, hops[1]],
    [],
  );
});
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

/** A server for one connection, which it never closes by itself. */
async function target() {
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUps.push(() => server.close());
  const accepted = once(server, 'connection').then(([socket]) => {
    cleanUps.push(() => socket.destroy());
    return socket.on('error', () => {});
  });
  return { port: server.address().port, accepted };
}

async function bytesIn(socket) {
  await once(socket.resume(), 'end');
  return socket.bytesRead;
}

/** Runs Python as the tunnel's command, with `s` connected to `port` through a forward. */
async function runClient(port, code) {
  const local = await freePort();
  const script = `import os, socket, sys\ns = socket.create_connection(("127.0.0.1", ${local}))\n${code}`;
  const tunnel = startTunnel([
    '-F',
    config,
    'hop2',
    '--socks',
    '0',
    '-L',
    `${local}:127.0.0.1:${port}`,
    '--',
    'python3',
    '-c',
    script,
  ]);
  cleanUps.push(() => tunnel.child.kill('SIGKILL'));
  return tunnel;
}

describe('when the command exits', () => {
  test.each([
    ['has ended its own half', (socket) => socket.end()],
    ['closes at the end', (socket) => socket.on('end', () => socket.end())],
  ])('all that it sent reaches a target that %s', async (_, behave) => {
    const { port, accepted } = await target();
    const tunnel = await runClient(port, `s.recv(1); s.sendall(bytes(${SIZE}))`);
    const socket = await accepted;
    socket.write('!');
    behave(socket);
    expect([await bytesIn(socket), await tunnel.ended]).toEqual([SIZE, 0]);
  });

  test('all that it sent reaches a target that is silent at first, then talks, and reads late', async () => {
    const { port, accepted } = await target();
    const tunnel = await runClient(port, `${ROOMY}; s.sendall(bytes(300_000))`);
    const [socket, { port: socks }] = await Promise.all([accepted, tunnel.ready()]);
    await until(() => !isListening(socks));
    // This outlasts the second after which an idle connection is closed.
    await sleep(2500);
    for (let word = 0; word < 3; word += 1) await sleep(100, socket.write('busy'));
    const length = await bytesIn(socket.on('end', () => socket.end()));
    expect([length, await tunnel.ended]).toEqual([300_000, 0]);
  });

  test('a request that was answered is no fault, although its target never closes', async () => {
    const { port, accepted } = await target();
    const tunnel = await runClient(port, 's.sendall(b"ask"); s.recv(1); s.sendall(b"bye")');
    const socket = await accepted;
    socket.once('data', () => socket.write('!'));
    expect([await bytesIn(socket), await tunnel.ended]).toEqual([6, 0]);
  });

  test('a few bytes arrive although their target had not answered yet, and the exit code is kept', async () => {
    const { port, accepted } = await target();
    const tunnel = await runClient(port, 's.sendall(b"last words"); os._exit(7)');
    const heard = accepted.then(text);
    expect(await tunnel.ended).toBe(7);
    expect(await heard).toBe('last words');
  });

  test('a process that it left behind does not hold the tunnel open', async () => {
    const { port, accepted } = await target();
    const tunnel = await runClient(
      port,
      's.sendall(b"first")\nif os.fork() == 0:\n  try: s.recv(1)\n  except ConnectionResetError: print("reset")',
    );
    expect([await accepted.then(text), await tunnel.ended, tunnel.stdout]).toEqual(['first', 0, 'reset\n']);
  });

  test('data that is lost with the chain makes the tunnel fail', async () => {
    const { port, accepted } = await target();
    const tunnel = await runClient(
      port,
      's.recv(1); print("connected", flush=True); sys.stdin.read(); s.sendall(b"lost")',
    );
    (await accepted).write('!');
    await until(() => tunnel.stdout);
    link.isDead = true;
    tunnel.child.stdin.end();
    // The tunnel stops listening once it has seen the command exit.
    const { port: socks } = await tunnel.ready();
    await until(() => !isListening(socks));
    link.close();
    expect([await tunnel.ended, tunnel.stderr]).toEqual([
      1,
      expect.stringContaining(`may not have reached 127.0.0.1:${port}`),
    ]);
  });
});

describe('while the command still runs', () => {
  test('it fails if the chain breaks under an upload', async () => {
    const { port, accepted } = await target();
    const send = `${ROOMY}; s.sendall(bytes(200_000)); s.close(); print("sent", flush=True)`;
    const tunnel = await runClient(
      port,
      `s.recv(1); print("connected", flush=True); input(); ${send}; input()`,
    );
    (await accepted).write('!');
    await until(() => tunnel.stdout);
    link.isDead = true;
    tunnel.child.stdin.write('\n');
    await until(() => tunnel.stdout.includes('sent'));
    link.close();
    await until(() => tunnel.stderr.includes('Reconnecting'));
    tunnel.child.stdin.end('\n');
    expect([await tunnel.ended, tunnel.stderr]).toEqual([
      1,
      expect.stringContaining(`may not have reached 127.0.0.1:${port}`),
    ]);
  });

  test('it succeeds if the chain breaks under an idle connection', async () => {
    const { port, accepted } = await target();
    const tunnel = await runClient(
      port,
      's.sendall(b"ask"); s.recv(1); print("answered", flush=True); input()',
    );
    const socket = await accepted;
    socket.once('data', () => socket.write('!')).resume();
    await until(() => tunnel.stdout);
    link.close();
    await until(() => tunnel.stderr.includes('Reconnecting'));
    tunnel.child.stdin.end('\n');
    expect(await tunnel.ended).toBe(0);
  });

  test('it fails if the command made the system discard a part, by leaving a reply unread', async () => {
    const { port, accepted } = await target();
    const fill =
      's.setblocking(False)\ntry:\n  while True: s.send(bytes(1_000_000))\nexcept BlockingIOError: s.close()';
    const tunnel = await runClient(
      port,
      `s.recv(1, socket.MSG_PEEK); s.sendall(bytes(200_000)); input(); ${fill}\ninput()`,
    );
    const socket = await accepted;
    socket.resume().write('unread');
    await until(() => socket.bytesRead === 200_000);
    tunnel.child.stdin.write('\n');
    await once(socket, 'end');
    tunnel.child.stdin.end('\n');
    expect([await tunnel.ended, tunnel.stderr]).toEqual([1, expect.stringContaining('with replies unread')]);
  });
});

describe('an upload whose client has hung up', () => {
  /** Sends through a real hop, and returns once the tunnel's side of the socket has seen the end. */
  async function upload(uploads) {
    const { port, accepted } = await target();
    const to = { host: '127.0.0.1', port };
    const chain = Chain.of([hops[0].route]);
    await chain.keepOpen(hops[0].route.name);
    let served;
    const listener = await listenOn({ host: '127.0.0.1', port: 0 }, (client) => {
      const dialled = chain.dial(to);
      uploads.add(client, to, dialled);
      dialled.then((stream) => relay((served = client), stream));
    });
    cleanUps.push(listener.close, () => chain.close());
    const sender = connect(listener.address).end(Buffer.alloc(1_000_000), () => sender.destroy());
    await until(() => served?.readableEnded);
    return { socket: await accepted, served };
  }

  test('is not confirmed if its target neither answers nor closes', async () => {
    const uploads = new Uploads(100);
    const { socket } = await upload(uploads);
    const length = bytesIn(socket);
    await expect(uploads.drain()).rejects.toThrow('not confirmed');
    expect(await length).toBe(1_000_000);
  });

  test('arrives whole although its target talks to the closed socket before it reads', async () => {
    const uploads = new Uploads();
    const { socket, served } = await upload(uploads);
    await until(() => socket.write('busy') && served.destroyed);
    for (let word = 0; word < 3; word += 1) await sleep(100, socket.write('busy'));
    expect(await bytesIn(socket.on('end', () => socket.end()))).toBe(1_000_000);
    await uploads.drain();
  });
});

const isListening = (port) =>
  readFileSync('/proc/net/tcp', 'utf8').includes(
    `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`,
  );

test('it serves on after the reader of its output has left', async () => {
  const tunnel = startTunnel(['-F', config, 'hop2', '--socks', '0']);
  cleanUps.push(() => tunnel.child.kill('SIGKILL'));
  const socks = await tunnel.ready();
  tunnel.child.stdout.destroy();
  tunnel.child.stderr.destroy();
  // Each refusal is logged.
  for (let attempt = 0; attempt < 3; attempt += 1) {
    const { socket, code } = await socksConnect(socks, await freePort());
    socket.destroy();
    expect(code).toBe(5);
  }
  tunnel.child.kill();
  expect(await tunnel.ended).toBe(0);
});

test('it fails if its ready line cannot be written', async () => {
  const full = openSync('/dev/full', 'w');
  const child = spawn('node', [HOPLAB, 'tunnel', '-F', config, 'hop2', '--socks', '0'], {
    stdio: ['ignore', full, 'ignore'],
  });
  closeSync(full);
  cleanUps.push(() => child.kill('SIGKILL'));
  expect(await once(child, 'exit')).toEqual([1, null]);
});

test.each(['SIGTERM', 'SIGKILL'])('it stops when npx gets %s', async (signal) => {
  const project = join(folder, signal);
  mkdirSync(join(project, 'node_modules', '.bin'), { recursive: true });
  writeFileSync(join(project, 'package.json'), '{}');
  symlinkSync(HOPLAB, join(project, 'node_modules', '.bin', 'hoplab'));
  const socket = join(project, 'socks');
  const npx = spawn(
    'npx',
    ['--offline', '--no', 'hoplab', 'tunnel', '-F', config, 'hop2', '--socks', socket],
    { cwd: project, detached: true },
  );
  cleanUps.push(() => existsSync(socket) && process.kill(-npx.pid, 'SIGKILL'));
  expect(String(await once(npx.stdout, 'data'))).toMatch(/^Ready: /);
  npx.kill(signal);
  await until(() => !existsSync(socket));
});

test.each(['hoplab', "'hoplab'", '"hoplab"'])(
  'it stops with a launcher that names it as %s',
  async (script) => {
    const socket = join(folder, 'launched.sock');
    const shell = spawn(
      'sh',
      ['-c', '"$@"; :', 'sh', 'node', HOPLAB, 'tunnel', '-F', config, 'hop2', '--socks', socket],
      {
        env: { ...process.env, npm_lifecycle_script: script },
        detached: true,
      },
    );
    cleanUps.push(() => existsSync(socket) && process.kill(-shell.pid, 'SIGKILL'));
    expect(String(await once(shell.stdout, 'data'))).toMatch(/^Ready: /);
    shell.kill('SIGKILL');
    await until(() => !existsSync(socket));
  },
);

test('nothing in a hops file is applied, and a missing one is bad input', async () => {
  const file = join(folder, 'hops.env');
  writeFileSync(file, 'NODE_OPTIONS="--require ./absent.js"\n');
  const [present, missing] = [file, `${file}.absent`].map((path) => startTunnel(['--hops-file', path]));
  expect([await present.ended, present.stderr]).toEqual([2, expect.stringContaining('jh1_ip')]);
  expect([await missing.ended, missing.stderr]).toEqual([2, expect.stringContaining('hops.env.absent')]);
});
