// The clock is simulated. It advances only as the link carries data, so the machine's load decides nothing.
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { listen, startSshds } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { slowLink } from './slow-link';

/** 256 kbit/s. */
const BYTES_PER_SECOND = 32_000;
/** This takes 94 s, and a keepalive gives up after 60. */
const BULK = 3_000_000;

const folder = scratchFolder();
const cleanUps = [];
let hops;

beforeAll(async () => {
  hops = await startSshds(folder, 'hop', 3);
});
afterAll(() => Promise.all(hops.map((hop) => hop.stop())));
beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] }));
afterEach(() => {
  for (const cleanUp of cleanUps.splice(0).reverse()) cleanUp();
  jest.useRealTimers();
});

/** Logs in to all hops, with the slow link in front of the one at `index`. */
async function slowChain(index = 0) {
  const link = await slowLink(hops[index].route.port, {
    bytesPerTick: BYTES_PER_SECOND / 2,
    tickMs: 10,
    onFull: () => jest.advanceTimersByTime(500),
  });
  cleanUps.push(() => link.close());
  const logins = [];
  for (const { route } of hops) {
    const port = logins.length === index ? link.port : route.port;
    logins.push(await SshConnection.open({ ...route, port }, logins.at(-1)));
  }
  cleanUps.push(() => logins[0].close());
  return { link, logins, last: logins.at(-1) };
}

async function serve(onConnection) {
  const { server, port } = await listen((socket) => onConnection(socket.on('error', () => {})));
  cleanUps.push(() => server.close());
  return { name: 'target', address: '127.0.0.1', port };
}

/** Starts a transfer, and resolves once a part of it has arrived. `whole` gives the number of bytes in the end. */
async function startTransfer(last, open, direction) {
  let accept;
  const accepted = new Promise((resolve) => (accept = resolve));
  const [near, far] = await Promise.all([last[open](await serve(accept)), accepted]);
  const [from, to] = direction === 'upload' ? [near, far] : [far, near];
  const lost = new Promise((_, reject) => last.onLoss(reject));
  near.on('error', () => {});
  let length = 0;
  const underWay = new Promise((resolve) =>
    to.on('data', (chunk) => (length += chunk.length) > BULK / 6 && resolve()),
  );
  const whole = Promise.race([lost, once(to, 'end').then(() => length)]).catch(String);
  from.end(Buffer.alloc(BULK));
  await Promise.race([underWay, whole]);
  return { whole };
}

// The tunnel opens its connections with `stream`, and verify and the deploy steps with `forward`.
describe.each(['stream', 'forward'])('with %s', (open) => {
  test.each(['download', 'upload'])(
    'a long %s ends whole, and lets new connections through',
    async (direction) => {
      const { last } = await slowChain();
      const { whole } = await startTransfer(last, open, direction);
      const greeting = last[open](await serve((socket) => socket.end('hello')))
        .then(text)
        .catch(String);
      expect([await greeting, await whole]).toEqual(['hello', BULK]);
    },
  );
});

test('a login and its command get through beside a download that another login makes', async () => {
  const { logins, last } = await slowChain();
  const { whole } = await startTransfer(last, 'forward', 'download');
  const second = await SshConnection.open(hops[1].route, logins[0]);
  expect([(await second.exec('echo in', { timeoutMs: 10_000 })).stdout, await whole]).toEqual(['in\n', BULK]);
});

test("the time that a command's input is under way does not count against it", async () => {
  const { last } = await slowChain();
  const { stdout } = await last.exec('wc -c', { stdin: 'x'.repeat(BULK), timeoutMs: 30_000 });
  expect(Number(stdout)).toBe(BULK);
});

test('a host that never speaks times out, although the link is busy', async () => {
  const { last } = await slowChain();
  const endless = await last.stream(await serve((socket) => socket.end(Buffer.alloc(10 * BULK))));
  void buffer(endless).catch(() => {});
  const mute = { ...hops[0].route, ...(await serve((socket) => socket.resume())) };
  await expect(SshConnection.open(mute, last)).rejects.toMatchObject({ host: 'target', failure: 'timeout' });
  expect(last.isLost).toBe(false);
});

test.each([0, 1])(
  'a dead link in front of the hop at index %i is found, and blamed on that hop',
  async (index) => {
    const { link, logins, last } = await slowChain(index);
    link.isDead = true;
    let loss;
    last.onLoss((error) => (loss = error));
    for (let keepalives = 0; keepalives < 4; keepalives += 1) {
      await jest.advanceTimersByTimeAsync(15_000);
      // This lets the answers of the hop that still lives arrive.
      if (index > 0) await logins[0].exec('true', { timeoutMs: 10_000 });
    }
    expect(loss).toMatchObject({ host: `hop${index + 1}`, failure: 'dropped' });
    expect(logins.map(({ isLost }) => isLost)).toEqual([index === 0, true, true]);
  },
);
