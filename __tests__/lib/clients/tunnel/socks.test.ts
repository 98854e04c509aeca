import { once } from 'node:events';
import { connect } from 'node:net';
import { PassThrough } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { SshError } from '../../../../lib/clients/ssh/errors';
import { listenOn } from '../../../../lib/clients/tunnel/listener';
import { serveSocks } from '../../../../lib/clients/tunnel/socks';
import { LONGEST_MESSAGE, parse } from '../../../../lib/clients/tunnel/socks-protocol';
import { GREETING, request5, socksConnect } from './support';

const bytes = (...parts) =>
  Buffer.concat(parts.map((part) => (typeof part === 'number' ? Buffer.of(part) : Buffer.from(part))));
const REQUESTS = [
  ['10.1.2.3', true, bytes(5, 1, 0, 1, 10, 1, 2, 3, 1, 187)],
  ['web1.lab', true, request5('web1.lab', 443)],
  ['2001:db8::7', true, bytes(5, 1, 0, 4, 0x20, 1, 0xd, 0xb8, Buffer.alloc(11), 7, 1, 187)],
  ['10.1.2.3', false, bytes(4, 1, 1, 187, 10, 1, 2, 3, 'me\0')],
  ['web1.lab', false, bytes(4, 1, 1, 187, 0, 0, 0, 1, 'me\0web1.lab\0')],
];

/** Valid exchanges with bytes changed and cut off, and plain noise. */
const mangled = fc.oneof(
  fc.uint8Array({ maxLength: 700, size: 'max' }).map((noise) => Buffer.from(noise)),
  fc
    .uint8Array({ min: 1, maxLength: 700, size: 'max' })
    .map((noise) => bytes(4, 1, 0, 80, 0, 0, 0, 1, noise)),
  fc
    .tuple(
      fc.constantFrom(...REQUESTS),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }),
      fc.nat(60),
    )
    .map(([[, greeted, request], changes, length]) => {
      const all = bytes(greeted ? GREETING : '', request, 'data');
      for (const [at, value] of changes) all[at % all.length] = value;
      return all.subarray(0, length);
    }),
);

describe('the parser', () => {
  test.each(REQUESTS)('reads %s, once it is whole and no further', (host, greeted, request) => {
    for (let length = 0; length < request.length; length += 1)
      expect(parse(request.subarray(0, length), greeted).kind).toBe('incomplete');
    expect(parse(bytes(request, 'more'), greeted)).toMatchObject({
      to: { host, port: 443 },
      length: request.length,
    });
  });

  test.each([
    ['a greeting that needs a password', false, bytes(5, 1, 2), [5, 0xff]],
    ['BIND', true, bytes(5, 2, 0, 1, 0), [5, 7]],
    ['UDP', true, bytes(5, 3, 0, 1, 0), [5, 7]],
    ['an unknown kind of address', true, bytes(5, 1, 0, 9, 0), [5, 8]],
    ['a NUL in a name', true, request5('a\0b', 80), [5, 4]],
    ['an empty name', true, request5('', 80), [5, 4]],
    ['port 0', true, request5('a', 0), [5, 4]],
    ['an endless SOCKS4 user', false, bytes(4, 1, 0, 80, 1, 1, 1, 1, 'u'.repeat(256)), [0, 0x5b]],
    ['HTTP', false, bytes('GET /'), []],
  ])('refuses %s', (_, greeted, input, answer) => {
    const step = parse(input, greeted);
    expect([step.kind, ...step.answer.subarray(0, 2)]).toEqual(['refuse', ...answer]);
  });

  test('decides within a bounded length, whatever it is given', () => {
    const property = fc.property(mangled, fc.boolean(), (input, skipGreeting) => {
      const message = skipGreeting ? input.subarray(GREETING.length) : input;
      const step = parse(message, skipGreeting);
      if (step.kind === 'incomplete') return message.length < LONGEST_MESSAGE;
      return step.kind === 'refuse' || (step.length <= message.length && !/[^!-~]/.test(step.to?.host ?? ''));
    });
    fc.assert(property, { seed: 1928, numRuns: 5000 });
  });
});

describe('the server', () => {
  const echo = async () => new PassThrough();
  let listener;
  const serve = async (dial, handshakeMs) => {
    listener = await listenOn({ host: '127.0.0.1', port: 0 }, (client) =>
      serveSocks(client, dial, handshakeMs),
    );
    return listener.address;
  };
  afterEach(() => {
    jest.useRealTimers();
    listener.close();
  });

  test('keeps data and an end that come right behind the request, while the target is slow', async () => {
    const address = await serve(() => new Promise((resolve) => setTimeout(() => resolve(echo()), 50)));
    const socket = connect(address).end(bytes(GREETING, request5('a', 80), 'early'));
    expect(await buffer(socket)).toEqual(bytes(5, 0, 5, 0, 0, 1, Buffer.alloc(6), 'early'));
  });

  test.each([
    ['refused', 5],
    ['timeout', 4],
    ['unknown name', 4],
    ['forwarding denied', 2],
    ['dropped', 1],
  ])('answers "%s" with code %i, and hangs up', async (failure, expected) => {
    const address = await serve(() => Promise.reject(new SshError('a', failure, '')));
    const { socket, code } = await socksConnect(address, 80, { early: 'unread' });
    expect([code, await text(socket)]).toEqual([expected, '']);
  });

  test('drops a client that never finishes its request', async () => {
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
    const socket = connect(await serve(echo));
    socket.write(bytes(GREETING, 5, 1));
    await once(socket, 'readable');
    jest.advanceTimersByTime(10_000);
    expect(await buffer(socket)).toEqual(bytes(5, 0));
  });

  test('ends every mangled exchange, and serves on', async () => {
    const address = await serve(echo, 600_000);
    const property = fc.asyncProperty(mangled, fc.nat(30), async (input, cut) => {
      const socket = connect({ ...address, noDelay: true }).on('error', () => {});
      const closed = new Promise((resolve) => socket.resume().on('close', resolve));
      await once(socket, 'connect');
      socket.write(input.subarray(0, cut));
      await tick();
      socket.end(input.subarray(cut));
      await closed;
    });
    await fc.assert(property, { seed: 1928, numRuns: 400 });
    const { socket } = await socksConnect(address, 80);
    expect(await text(socket.end('alive'))).toBe('alive');
  });
});
