import { connect } from 'node:net';
import { clearInterval, setInterval } from 'node:timers';
import { listen } from '../../../../sandbox/loopback/sshd';

/** A relay to a loopback port that passes `bytesPerTick` each way in each tick. `onFull` hears of each tick that did. */
export async function slowLink(to, { bytesPerTick, tickMs, onFull = () => {} }) {
  const ways = [];
  const { server, port } = await listen((near) => {
    const far = connect({ port: to, host: '127.0.0.1', noDelay: true });
    for (const [from, onto] of [
      [near.setNoDelay(), far],
      [far, near],
    ]) {
      const way = { from, onto, queue: Buffer.alloc(0) };
      // It takes all that it is given, like the long queue in front of a slow line.
      from.on('data', (chunk) => (way.queue = Buffer.concat([way.queue, chunk]))).on('error', () => {});
      ways.push(way);
    }
  });
  const link = {
    port,
    isDead: false,
    close() {
      clearInterval(timer);
      server.close();
      for (const { onto } of ways) onto.destroy();
    },
  };
  const timer = setInterval(() => {
    if (link.isDead) return;
    const isFull = ways.some(({ queue }) => queue.length >= bytesPerTick);
    for (const way of ways.filter(({ queue }) => queue.length > 0)) {
      way.onto.write(way.queue.subarray(0, bytesPerTick));
      way.queue = way.queue.subarray(bytesPerTick);
    }
    for (const { from, onto, queue } of ways) if (from.destroyed && queue.length === 0) onto.end();
    if (isFull) onFull();
  }, tickMs);
  return link;
}
