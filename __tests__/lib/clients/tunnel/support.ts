import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const HOPLAB = join(__dirname, '../../../..', 'scripts', 'hoplab.js');

export const GREETING = Buffer.of(5, 1, 0);
export const portBytes = (port) => Buffer.of(port >> 8, port & 255);
export const request5 = (host, port) =>
  Buffer.concat([Buffer.of(5, 1, 0, 3, host.length), Buffer.from(host), portBytes(port)]);

/** Sends a greeting, a request and `early` in one piece. The socket is left paused behind the reply. */
export async function socksConnect(address, port, { host = '127.0.0.1', early = '' } = {}) {
  const socket = connect({ ...address, allowHalfOpen: true });
  socket.write(Buffer.concat([GREETING, request5(host, port), Buffer.from(early)]));
  const answer = await new Promise((resolve, reject) => {
    socket.once('error', reject).on('readable', function take() {
      const bytes = socket.read(12);
      if (!bytes) return;
      socket.off('readable', take).off('error', reject);
      setImmediate(resolve, bytes);
    });
  });
  return { socket, code: answer[3] };
}

export async function until(isDone) {
  for (const end = Date.now() + 50_000; !isDone(); await sleep(20))
    if (Date.now() > end) throw new Error(`gave up waiting for ${isDone}`);
}

/** The real command. `ready()` gives its SOCKS address, and `ended` its exit code. */
export function startTunnel(args, options = {}) {
  const child = spawn('node', [HOPLAB, 'tunnel', ...args], options);
  const tunnel = { child, stdout: '', stderr: '', ended: once(child, 'close').then(([code]) => code) };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (tunnel[name] += data));
  const place = () => /Ready: SOCKS on (?:127\.0\.0\.1:(\d+)|(\S+)),/.exec(tunnel.stdout + tunnel.stderr);
  tunnel.ready = async () => {
    await until(() => place() || child.exitCode !== null);
    if (!place()) throw new Error(tunnel.stderr);
    return place()[1] ? { host: '127.0.0.1', port: Number(place()[1]) } : { path: place()[2] };
  };
  return tunnel;
}

/** The most memory that the process has ever held. */
export const peakMegabytes = ({ child }) =>
  (/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] * 1024) / 1e6;

const NOISE = randomBytes(9 * 2 ** 20);
/** Other bytes for each stream, up to 8 MiB. */
export const payload = (index, size) => NOISE.subarray(index * 1000, index * 1000 + size);
export const digest = (bytes) => createHash('sha1').update(bytes).digest('hex');
export async function digestOf(socket) {
  const hash = createHash('sha1');
  socket.on('data', (chunk) => hash.update(chunk)).resume();
  await once(socket, 'end');
  return hash.digest('hex');
}
