import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, mkdtempSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { keyBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { HoplabError } from '../lib/base/errors';
import { get } from '../lib/base/records';
import { Chain } from '../lib/clients/ssh/chain';
import { freePort, type Sshd, startSshds } from '../sandbox/loopback/sshd';
import { toolPath } from '../sandbox/toolchain';
import { BARE_ENV, compare, type Comparison } from './compare';
import { writeJumpConfig } from './jobs';
import { INSTALLED_PROGRAM, withPackage } from './package';
import { slowLink, source } from './tunnel-servers';

const BULK = 200 * 2 ** 20;
const DELAY_MS = 20;
const TARGETS = 100;
const NODE_SERVERS = 10;
const AT_ONCE = 10;
const DEADLINE_MS = 120_000;
const TUNING = 'Host *\n KexAlgorithms curve25519-sha256\n Ciphers aes128-gcm@openssh.com\n';
const CHILD = { env: BARE_ENV, timeout: DEADLINE_MS };

interface Download {
  readonly port: number;
  readonly bytes: number;
}

/** `hoplab tunnel` beside OpenSSH, with its defaults and tuned, on the same five hops. */
export function benchTunnel(): Promise<Comparison[]> {
  return withPackage(async (folder) => {
    const program = join(folder, INSTALLED_PROGRAM);
    const [hops, nodes] = await Promise.all([
      startSshds(folder, 'hop', 5),
      startSshds(folder, 'node', NODE_SERVERS),
    ]);
    const [first, ...rest] = hops as [Sshd, ...Sshd[]];
    const [byte, bulk, link] = await Promise.all([
      source(1),
      source(BULK),
      slowLink(first.route.port, DELAY_MS),
    ]);
    const configOf = (chain: readonly Sshd[]): string =>
      writeJumpConfig(mkdtempSync(join(folder, 'ssh')), chain, nodes);
    const near = configOf(hops);
    const far = configOf([{ ...first, route: { ...first.route, port: link.port } }, ...rest]);
    const large = { port: bulk.port, bytes: BULK };
    try {
      return [
        ...(await race(program, 'First byte', 0.8, 9, near, { port: byte.port, bytes: 1 })),
        ...(await race(program, '200 MiB', 0.8, 3, near, large)),
        ...(await race(program, `200 MiB with ${DELAY_MS} ms of delay`, 1.1, 3, far, large)),
        await reachTargets(near, hops, nodes),
      ];
    } finally {
      for (const { server } of [byte, bulk, link]) server.close();
      await Promise.all([...hops, ...nodes].map((sshd) => sshd.stop()));
    }
  });
}

/** The three take turns. Each is timed from the start of its process to the last byte. */
async function race(
  program: string,
  title: string,
  target: number,
  rounds: number,
  config: string,
  download: Download,
): Promise<Comparison[]> {
  const tunedConfig = `${config}-tuned`;
  copyFileSync(config, tunedConfig);
  appendFileSync(tunedConfig, TUNING);
  const [ours, plain, tuned]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < rounds; round += 1) {
    ours.push(await withHoplab(program, config, download));
    plain.push(await withOpenSsh(config, download));
    tuned.push(await withOpenSsh(tunedConfig, download));
  }
  return [
    { title: `${title}, against default OpenSSH`, target, ours, baseline: plain },
    { title: `${title}, against tuned OpenSSH`, ours, baseline: tuned },
  ];
}

async function withHoplab(program: string, config: string, { port, bytes }: Download): Promise<number> {
  const socks = await freePort();
  const started = performance.now();
  const args = [program, 'tunnel', '-F', config, 'hop5', '--socks', String(socks)];
  const child = spawn(process.execPath, args, { ...CHILD, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  try {
    await receive(child.stdout, 'Ready'.length);
    const client = connect(socks, '127.0.0.1');
    client.write(Buffer.of(5, 1, 0, 5, 1, 0, 1, 127, 0, 0, 1, port >> 8, port & 255));
    const answers = 12;
    await receive(client, answers + bytes);
    return (performance.now() - started) / 1000;
  } finally {
    child.kill();
    await ended;
  }
}

async function withOpenSsh(config: string, { port, bytes }: Download): Promise<number> {
  const started = performance.now();
  const args = ['-F', config, '-W', `127.0.0.1:${port}`, 'hop5'];
  const child = spawn(toolPath('ssh'), args, { ...CHILD, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  await receive(child.stdout, bytes);
  const seconds = (performance.now() - started) / 1000;
  child.stdin.end();
  await ended;
  return seconds;
}

function receive(stream: Readable, bytes: number): Promise<void> {
  return new Promise((resolve, reject) => {
    let missing = bytes;
    stream.on('data', (chunk: Buffer) => (missing -= chunk.length) <= 0 && resolve());
    stream
      .on('error', reject)
      .on('end', () => reject(new HoplabError(`A stream ended ${missing} bytes short.`)));
  });
}

/** Each target is a login of its own and one command. They take turns among fewer servers. */
async function reachTargets(
  config: string,
  hops: readonly Sshd[],
  nodes: readonly Sshd[],
): Promise<Comparison> {
  const targets = Array.from({ length: TARGETS / nodes.length }, () => nodes)
    .flat()
    .map(({ route }, n) => ({ ...route, name: `target${n}`, server: route.name, via: 'hop5' }));
  const chain = hops.map(({ route }, n) => ({ ...route, via: hops[n - 1]?.route.name }));
  const routes = keyBy([...chain, ...targets], ({ name }) => name);
  const check = (name: string, code: unknown): void => {
    if (code !== 0) throw new HoplabError(`${name} was not reached.`);
  };
  const limit = pLimit(AT_ONCE);
  const forEachTarget = (reach: (target: (typeof targets)[number]) => Promise<void>): Promise<unknown> =>
    Promise.all(targets.map((target) => limit(reach, target)));

  const overOneChain = async (): Promise<void> => {
    const tunnel = new Chain((name) => get(routes, name));
    await forEachTarget(async ({ name }) => {
      const connection = await tunnel.connect(name);
      check(name, (await connection.exec('true', { timeoutMs: DEADLINE_MS })).code);
    }).finally(() => tunnel.close());
  };
  const withJumps = (): Promise<unknown> =>
    forEachTarget(async ({ name, server }) => {
      const child = spawn(toolPath('ssh'), ['-F', config, server, 'true'], { ...CHILD, stdio: 'ignore' });
      check(name, (await once(child, 'close'))[0]);
    });
  return {
    title: `Reaching ${TARGETS} targets`,
    target: 0.1,
    ...(await compare(1, overOneChain, withJumps)),
  };
}
