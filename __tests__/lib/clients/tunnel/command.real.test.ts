import { once } from 'node:events';
import { existsSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { writeJumpConfig } from '../../../../bench/jobs';
import { Chain } from '../../../../lib/clients/ssh/chain';
import { inJobImage } from '../../../../sandbox/loopback/pod';
import { freePort, listen, startSshds } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { openStreams, transfer } from './load';
import { peakMegabytes, socksConnect, startTunnel, until } from './support';

const folder = scratchFolder();
const cleanUps = [];
let hops, config, shared, socks, web, counter;

function start(...args) {
  const tunnel = startTunnel(args, { cwd: folder });
  cleanUps.push(() => tunnel.child.kill());
  return tunnel;
}
const oneHop = (...args) => start('-F', config, 'hop1', '--socks', '0', ...args);

async function serve(onConnection, host = '127.0.0.1') {
  const server = createServer({ allowHalfOpen: true }, (socket) =>
    onConnection(socket.on('error', () => {})),
  );
  await once(server.listen(0, host), 'listening');
  cleanUps.push(() => server.close());
  return server.address().port;
}
const answerHttp = (socket) => socket.once('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\nhello\n'));

beforeAll(async () => {
  hops = await startSshds(folder, 'hop', 5);
  cleanUps.push(...hops.map((hop) => hop.stop));
  config = writeJumpConfig(folder, hops, []);
  web = await serve(answerHttp);
  // Answers only once the client has ended its half.
  counter = await serve((socket) => {
    let length = 0;
    socket.on('data', (chunk) => (length += chunk.length)).on('end', () => socket.end(`${length} bytes`));
  });
  const forwards = ['-L', `0:localhost:${counter}`, '-L', `127.0.0.1:0:127.0.0.1:${web}`];
  shared = start('-F', config, 'hop5', '--socks', '0', ...forwards);
  socks = await shared.ready();
});
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

describe('through five hops', () => {
  test('curl, ncat, connect-proxy, socat and PySocks get their answers', async () => {
    const proxy = `127.0.0.1:${socks.port}`;
    const python = `import socks; s = socks.create_connection(("localhost", ${web}), proxy_type=socks.SOCKS5, proxy_addr="127.0.0.1", proxy_port=${socks.port}); s.send(b"?"); print(s.makefile().read(), end="")`;
    const clients = [
      `curl -s --socks5-hostname ${proxy} localhost:${web}`,
      `curl -s --socks5 ${proxy} 127.0.0.1:${web}`,
      `curl -s --socks5 ${proxy} [::1]:${await serve(answerHttp, '::1')}`,
      `curl -s --socks4 ${proxy} 127.0.0.1:${web}`,
      `curl -s --socks4a ${proxy} localhost:${web}`,
      `ncat --proxy ${proxy} --proxy-type socks5 localhost ${web}`,
      `ncat --proxy ${proxy} --proxy-type socks4 127.0.0.1 ${web}`,
      `connect-proxy -S ${proxy} localhost ${web}`,
      `socat -t 20 - SOCKS4A:127.0.0.1:localhost:${web},socksport=${socks.port}`,
      `socat -t 20 - SOCKS5-CONNECT:${proxy}:localhost:${web}`,
      `python3 -c '${python}'`,
    ];
    const script = clients.map((client) => `echo "$(echo ask | ${client} | tail -1)"`).join('\n');
    const { stdout } = await inJobImage(['sh', '-fc', script]);
    const lines = stdout.split('\n');
    expect(clients.map((client, n) => [client, lines[n]])).toEqual(
      clients.map((client) => [client, 'hello']),
    );
  });

  test('a closed port is reported as refused, never as a success', async () => {
    const { socket, code } = await socksConnect(socks, await freePort());
    expect([code, await text(socket)]).toEqual([5, '']);
    await until(() => /Cannot reach .* refused/.test(shared.stderr));
  });

  test('the client may end its half first, on SOCKS and on a forward', async () => {
    const { socket } = await socksConnect(socks, counter, { early: 'abc' });
    expect(await text(socket.end(Buffer.alloc(5e6)))).toBe('5000003 bytes');
    const forward = Number(/:(\d+) to localhost/.exec(shared.stdout)[1]);
    expect(await text(connect(forward, '127.0.0.1').end('abcd'))).toBe('4 bytes');
  });

  test('the target may end its half first', async () => {
    let heard;
    const { socket } = await socksConnect(socks, await serve((far) => (heard = text(far.end('bye')))));
    await once(socket.resume(), 'end');
    socket.end(Buffer.alloc(3e6));
    expect((await heard).length).toBe(3e6);
  });

  test('a client that vanishes frees its target', async () => {
    let far;
    const { socket } = await socksConnect(socks, await serve((accepted) => (far = accepted.resume())));
    socket.resetAndDestroy();
    await until(() => far?.readableEnded);
    expect(far.end().bytesRead).toBe(0);
  });

  test('500 streams at once arrive intact both ways, in under 200 MB', async () => {
    const { near, far } = await openStreams(socks);
    const ways = await Promise.all([transfer(near, far, 50_000), transfer(far, near, 100_000, 300)]);
    for (const { sent, arrived } of ways) expect(arrived).toEqual(sent);
    expect(peakMegabytes(shared)).toBeLessThan(200);
  });

  test('a stalled reader is sent only a small window, and holds up nobody else', async () => {
    const chain = Chain.of([hops[0].route]);
    await chain.keepOpen(hops[0].route.name);
    cleanUps.push(() => chain.close());
    const port = await serve((socket) => socket.end(Buffer.alloc(3e6)));
    const stalled = await chain.dial({ host: '127.0.0.1', port });
    expect((await text(await chain.dial({ host: '127.0.0.1', port }))).length).toBe(3e6);
    expect(stalled.readableLength).toBe(32 * 1024);
    expect((await text(stalled)).length).toBe(3e6);
  });

  test('after hop 3 restarts, old streams are reset and new ones work', async () => {
    const logins = () => hops.map(({ log }) => log.match(/Accepted publickey/g).length);
    const before = logins();
    const { socket: old } = await socksConnect(socks, counter);
    const cut = text(old).catch((error) => error.code);
    await hops[2].stop();
    expect(await cut).toBe('ECONNRESET');
    const waiting = socksConnect(socks, counter);
    await until(() => /Reconnecting: hop3: refused/.test(shared.stderr));
    await hops[2].start();
    expect(await text((await waiting).socket.end('ab'))).toBe('2 bytes');
    expect(logins().map((count, n) => count - before[n])).toEqual([0, 0, 1, 1, 1]);
  });

  test('the ready line is all that is on stdout', () => {
    expect(shared.stdout).toMatch(/^Ready: .* through hop1 > hop2 > hop3 > hop4 > hop5\n$/);
  });
});

test('a client waits for a broken chain only until its deadline', async () => {
  const [hop] = await startSshds(folder, 'lone', 1);
  const chain = Chain.of([hop.route]);
  await chain.keepOpen(hop.route.name).finally(hop.stop);
  await expect(chain.dial({ host: '127.0.0.1', port: web }, 100)).rejects.toThrow(
    'the chain is broken at lone1',
  );
  chain.close();
});

test.each(['SIGINT', 'SIGTERM'])(
  '%s stops it, open streams and all, and removes its socket',
  async (signal) => {
    const path = join(folder, signal);
    const tunnel = oneHop('--socks', path);
    const { socket, code } = await socksConnect(await tunnel.ready(), counter);
    expect([code, statSync(path).mode & 0o777]).toEqual([0, 0o600]);
    tunnel.child.kill(signal);
    expect([await tunnel.ended, existsSync(path), tunnel.stderr]).toEqual([0, false, '']);
    socket.destroy();
  },
);

test('a signal stops it while a hop keeps it waiting', async () => {
  const { server, port } = await listen();
  cleanUps.push(() => server.close());
  const silent = { ...hops[0], route: { ...hops[0].route, port } };
  const tunnel = start(
    '-F',
    writeJumpConfig(mkdtempSync(join(folder, 'c')), [silent], []),
    'hop1',
    '--socks',
    '0',
  );
  const [socket] = await once(server, 'connection');
  socket.on('error', () => {}).resume();
  tunnel.child.kill();
  expect([await tunnel.ended, tunnel.stdout, tunnel.stderr]).toEqual([0, '', '']);
});

test('a command gets the variables and stdio, and gives its exit code', async () => {
  const tunnel = oneHop(
    '--',
    'sh',
    '-c',
    'cat; echo "$HOPLAB_SOCKS $KUBE_PROXY_URL $1"; exit 7',
    'sh',
    '--socks',
  );
  tunnel.child.stdin.end('in ');
  const proxy = `127.0.0.1:${(await tunnel.ready()).port}`;
  expect([await tunnel.ended, tunnel.stdout]).toEqual([7, `in ${proxy} socks5://${proxy} --socks\n`]);
});

test('a command gets signals', async () => {
  const tunnel = oneHop('--', 'sh', '-c', 'echo up; exec sleep 50');
  await until(() => tunnel.stdout);
  tunnel.child.kill('SIGTERM');
  expect(await tunnel.ended).toBe(143);
});

test('a hop that is down is named, and the command is not run', async () => {
  const down = { ...hops[1], route: { ...hops[1].route, port: await freePort() } };
  const broken = writeJumpConfig(mkdtempSync(join(folder, 'c')), [hops[0], down], []);
  const tunnel = start('-F', broken, 'hop2', '--socks', './down', '--', 'echo', 'ran');
  expect([await tunnel.ended, tunnel.stdout, existsSync(join(folder, 'down'))]).toEqual([1, '', false]);
  expect(tunnel.stderr).toMatch(/^Cannot open the chain: hop2: refused/m);
});

test('a chain from a file of variables is refused while its host key is unknown', async () => {
  const { route, keyFile } = hops[0];
  const settings = {
    ip: route.address,
    ssh_port: route.port,
    ssh_user: route.user,
    ssh_private_key: keyFile,
  };
  const lines = Object.entries(settings).map(([name, value]) => `export jh1_${name}=${value}\n`);
  writeFileSync(join(folder, 'chain.env'), lines.join(''));
  const tunnel = startTunnel(['--hops-file', join(folder, 'chain.env'), '--socks', '0', '--', 'true'], {
    env: { ...process.env, HOME: folder },
  });
  expect([await tunnel.ended, tunnel.stderr]).toEqual([
    1,
    expect.stringMatching(/host key: it presented SHA256:/),
  ]);
});

test.each([
  [2, /Name one chain/, () => oneHop('stray')],
  [2, /not a loopback address/, () => oneHop('--socks', '192.0.2.1:1080')],
  [2, /not deployed/, () => start('dev', 'org1')],
  [1, /another program listens there/, () => oneHop('--socks', String(web))],
  [1, /Cannot start no-such-program/, () => oneHop('--', 'no-such-program')],
])('it exits %i with %s', async (code, message, run) => {
  const tunnel = run();
  expect([await tunnel.ended, tunnel.stdout, tunnel.stderr]).toEqual([
    code,
    '',
    expect.stringMatching(message),
  ]);
});
