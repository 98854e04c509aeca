import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { SITES } from '../../sandbox/addresses';
import { answer } from '../../sandbox/daemon/dns';

const record = (name: string, type: string, ...values: string[]) => ({ name, type, ttl: 60, values });
const zones = [
  {
    name: 'lab.internal',
    records: [
      record('web.lab.internal', 'A', '10.0.1.4', '10.0.1.5'),
      record('*.apps.lab.internal', 'A', '10.0.2.4'),
      record('site.lab.internal', 'CNAME', 'example.com'),
      record('loop.lab.internal', 'CNAME', 'loop.lab.internal'),
    ],
  },
  { name: 'quay.io', records: [record('quay.io', 'A', '10.0.3.4')] },
];

const resolver = new Resolver({ timeout: 2000, tries: 1 });
const server = createSocket('udp4', (query, from) =>
  server.send(answer(query, zones)!, from.port, from.address),
);

beforeAll(async () => {
  await once(server.bind(0, '127.0.0.1'), 'listening');
  resolver.setServers([`127.0.0.1:${server.address().port}`]);
});
afterAll(() => server.close());

test.each([
  ['WEB.lab.internal', ['10.0.1.4', '10.0.1.5']],
  ['a.b.apps.lab.internal', ['10.0.2.4']],
  ['site.lab.internal', [SITES['example.com']]],
  ['example.org', [SITES['example.org']]],
  ['quay.io', ['10.0.3.4']],
])('%s resolves to %j', async (name, addresses) => {
  expect(await resolver.resolve4(name)).toEqual(addresses);
});

test.each([
  ['db.lab.internal', 'ENOTFOUND'],
  ['unknown.example', 'ENOTFOUND'],
  ['cdn.quay.io', 'ENOTFOUND'], // hidden by the private zone
  ['loop.lab.internal', 'ESERVFAIL'],
])('%s gives %s', async (name, code) => {
  await expect(resolver.resolve4(name)).rejects.toMatchObject({ code });
});

test('a name with no IPv6 address still exists', async () => {
  await expect(resolver.resolve6('web.lab.internal')).rejects.toMatchObject({ code: 'ENODATA' });
});

test('a cut-off packet gets no reply', () => {
  expect(answer(Buffer.alloc(3), zones)).toBeUndefined();
  expect(answer(Buffer.concat([Buffer.alloc(12), Buffer.of(40, 97)]), zones)).toBeUndefined();
});
