import { join } from 'node:path';
import { writeJumpConfig } from '../../../../bench/jobs';
import { startSshds } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { openStreams, transfer } from './load';
import { peakMegabytes, startTunnel } from './support';

const folder = scratchFolder();
let hops, config, tunnel;
beforeAll(async () => (config = writeJumpConfig(folder, (hops = await startSshds(folder, 'hop', 5)), [])));
afterEach(() => tunnel.child.kill());
afterAll(() => Promise.all(hops.map((hop) => hop.stop())));

// A Unix socket, because the system would hide megabytes of each stream in the buffers of a TCP one.
test.each([
  ['down', 'far', 'near'],
  ['up', 'near', 'far'],
])(
  '500 streams of 768 KiB %s five hops, whose readers all stall, arrive intact in under 200 MB',
  async (way, from, to) => {
    tunnel = startTunnel(['-F', config, 'hop5', '--socks', join(folder, way)]);
    const ends = await openStreams(await tunnel.ready());
    const { sent, arrived } = await transfer(ends[from], ends[to], 768 * 1024, 8000);
    for (const socket of [...ends.near, ...ends.far]) socket.destroy();
    expect(arrived).toEqual(sent);
    console.log(`${way}: at most ${peakMegabytes(tunnel).toFixed(0)} MB`);
    expect(peakMegabytes(tunnel)).toBeLessThan(200);
  },
  300_000,
);
