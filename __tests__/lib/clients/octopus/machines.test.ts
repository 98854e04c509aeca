import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import {
  clearStaleMachines,
  deregisterOctopus,
  registerMachine,
  saveProxy,
} from '../../../../lib/clients/octopus/machines';
import { OctopusSpace } from '../../../../lib/clients/octopus/space';
import { listen } from '../../../../sandbox/loopback/sshd';
import {
  machineNamed,
  POLLING_ENDPOINT,
  startLocalOctopus,
  swaggerFaults,
} from '../../../sandbox/octopus/support';

const OURS = POLLING_ENDPOINT.Thumbprint;
const OTHER = 'CD'.repeat(20);
const MARK = 'hoplab:1:us-east-1:dev';
const SPEC = {
  name: 'web1',
  thumbprint: OURS,
  environments: ['development'],
  roles: ['web', MARK],
  uri: POLLING_ENDPOINT.Uri,
};
let octopus;

beforeEach(async () => {
  octopus = await startLocalOctopus();
  Object.assign(process.env, { TEST_KEY: octopus.apiKey, TEST_CA: octopus.ca, HOPLAB_API_TIMEOUT: '50' });
});
afterEach(() => octopus.close());

const open = (changes = {}, dial = undefined) =>
  OctopusSpace.open(
    { url: octopus.url, apiKey: { variable: 'TEST_KEY' }, ca: { variable: 'TEST_CA' }, ...changes },
    dial,
  );
const add = async (name, Thumbprint = OURS, changes = {}, space = 'Spaces-1') => {
  const [{ Id }] = (await octopus.api('GET', `/api/${space}/environments/all`)).body;
  const body = machineNamed(name, {
    Endpoint: { ...POLLING_ENDPOINT, Thumbprint },
    EnvironmentIds: [Id],
    ...changes,
  });
  expect((await octopus.api('POST', `/api/${space}/machines`, body)).status).toBe(201);
};
const all = async (collection = 'machines', space = 'Spaces-1') =>
  (await octopus.api('GET', `/api/${space}/${collection}/all`)).body;
const names = async (...where) => (await all(...where)).map(({ Name }) => Name).sort();

async function registerListening(space, host, changes = {}) {
  const proxy = await saveProxy(space, 'web1', OURS, { host, port: 3128 });
  return registerMachine(space, { ...SPEC, uri: 'https://web1:10933/', proxyId: proxy.Id, ...changes });
}

test('look-alikes survive: a longer name, the same name in another space, the same thumbprint under another name', async () => {
  for (const name of ['web1', 'web10', 'db1']) await add(name);
  for (const space of ['Spaces-2', 'Spaces-3']) await add('web1', OURS, {}, space);
  await deregisterOctopus(await open(), 'web1', OURS.toLowerCase());
  await deregisterOctopus(await open({ space: 'Labs' }), 'web1', OURS);
  expect([await names(), await names('machines', 'Spaces-2'), await names('machines', 'Spaces-3')]).toEqual([
    ['db1', 'web10'],
    [],
    ['web1'],
  ]);
});

test('the same name with another thumbprint survives, and counts as already gone', async () => {
  await add('web1', OTHER);
  expect(await deregisterOctopus(await open(), 'web1', OURS)).toContain('already gone');
  expect(await names()).toEqual(['web1']);
});

test('a machine beyond the first page is found', async () => {
  for (let n = 0; n < 105; n += 1) await add(`a${n}-web1`);
  await add('web1');
  await deregisterOctopus(await open(), 'web1', OURS);
  expect(await names()).toHaveLength(105);
  expect(await names()).not.toContain('web1');
});

/** Stops the clock, except that each pause moves it on at once. Gives the pauses that were asked for. */
function skipPauses() {
  const pauses = [];
  const start = Date.now();
  jest.spyOn(Date, 'now').mockImplementation(() => pauses.reduce((sum, ms) => sum + ms, start));
  jest
    .spyOn(jest.requireActual('node:timers/promises'), 'setTimeout')
    .mockImplementation(async (ms) => void pauses.push(ms));
  return pauses;
}
afterEach(() => jest.restoreAllMocks());

test('429 and 5xx are retried, as late as Retry-After says, even when the call had gone through', async () => {
  const space = await open();
  octopus.server.failNext(
    { status: 429, retryAfter: 20 },
    { status: 502, method: 'POST', afterEffect: true },
  );
  const pauses = skipPauses();
  await registerMachine(space, SPEC);
  expect(pauses[0]).toBe(20_000);
  expect(await names()).toEqual(['web1']);

  octopus.server.failNext({ status: 500, method: 'DELETE', afterEffect: true });
  expect(await deregisterOctopus(space, 'web1', OURS)).toContain('deleted');
  expect(await names()).toEqual([]);
});

test('retries end at the deadline', async () => {
  skipPauses();
  octopus.server.failNext(...Array(100).fill({ status: 503 }));
  await expect(open()).rejects.toThrow(/Cannot reach Octopus at .* gave 503 .* for 50 s/);
});

test.each([
  [
    'a wrong key',
    () => {
      process.env.TEST_KEY = 'API-WRONG';
      return {};
    },
    /^(?![^]*API-WRONG).*refused GET[^]*the variable TEST_KEY/,
  ],
  [
    'no key',
    () => ({ apiKey: { variable: 'TEST_UNSET' } }),
    /API key is missing: set the variable TEST_UNSET/,
  ],
  ['an untrusted certificate', () => ({ ca: undefined }), /self-signed certificate[^]*bundle of the CA/],
  ['an unknown space', () => ({ space: 'Lab' }), /no space "Lab".*It has: Default, Labs, Labs 2/],
  ['a wrong path', () => ({ url: `${octopus.url}/elsewhere` }), /failed GET \/api\/spaces.*404/],
])('%s is an error, never "already gone"', async (_what, changes, message) => {
  await expect(open(changes())).rejects.toThrow(message);
});

test("over a connection made some other way, the server's name is still checked", async () => {
  const dial = async () => connect(octopus.server.apiPort, '127.0.0.1').unref();
  expect((await open({}, dial)).id).toBe('Spaces-1');
  await expect(open({ url: 'https://octopus.invalid' }, dial)).rejects.toThrow(
    /does not match certificate's altnames/,
  );
});

test('HTTPS_PROXY is used, and one that never answers does not outlast the deadline', async () => {
  const asked = [];
  const { server, port } = await listen((socket) =>
    socket.unref().on('data', (data) => asked.push(String(data))),
  );
  Object.assign(process.env, { HTTPS_PROXY: `http://127.0.0.1:${port}`, HOPLAB_API_TIMEOUT: '1' });
  try {
    await expect(open()).rejects.toThrow(/no answer, for 1 s/);
    expect(asked[0]).toMatch(/^CONNECT localhost:/);
  } finally {
    delete process.env.HTTPS_PROXY;
    server.close();
  }
});

test('registering again updates the machine, and its proxy goes with it', async () => {
  const space = await open();
  const { Id } = await registerListening(space, '203.0.113.1');
  await registerListening(space, '203.0.113.2', { roles: ['db'] });
  const [proxy, ...others] = await all('proxies');
  expect([proxy.Host, others]).toEqual(['203.0.113.2', []]);
  expect(await all()).toMatchObject([
    { Id, Roles: ['db'], EnvironmentIds: ['Environments-1'], Endpoint: { ProxyId: proxy.Id } },
  ]);

  await deregisterOctopus(space, 'web1', OURS);
  expect([await all(), await all('proxies')]).toEqual([[], []]);
});

test.each([
  ["this lab's", [MARK], true, []],
  ["this lab's, with clearing off", [MARK], false, ['web1']],
  ["another lab's", [`${MARK}-eu`], true, ['web1']],
])('a stale machine that is %s', async (_whose, Roles, clear, left) => {
  await add('web1', OTHER, { Roles });
  await clearStaleMachines(await open(), 'web1', OURS, MARK, clear);
  expect(await names()).toEqual(left);
});

describe("the lab's mark, which Octopus keeps as a tag,", () => {
  const tags = async () =>
    (await octopus.api('GET', '/api/Spaces-1/deploymenttargettags')).body.DeploymentTargetTags.map(
      ({ Tag }) => Tag,
    );

  test("goes with the lab's last machine, and the user's own tags stay", async () => {
    const space = await open();
    for (const name of ['web1', 'web2']) await registerMachine(space, { ...SPEC, name });
    await deregisterOctopus(space, 'web1', OURS);
    expect([await tags(), await all()]).toMatchObject([['web', MARK], [{ Roles: ['web', MARK] }]]);
    await deregisterOctopus(space, 'web2', OURS);
    expect(await tags()).toEqual(['web']);
  });

  test('stays when a stale machine is cleared, since other nodes are registering with it', async () => {
    await add('web1', OTHER, { Roles: [MARK] });
    await clearStaleMachines(await open(), 'web1', OURS, MARK, true);
    expect([await names(), await tags()]).toEqual([[], [MARK]]);
  });

  test('takes TargetTagAdminister to make, and a key without that still deregisters', async () => {
    const space = await open();
    await registerMachine(space, SPEC);
    octopus.server.permit(['EnvironmentView', 'MachineView', 'MachineCreate', 'MachineDelete']);
    await expect(registerMachine(space, { ...SPEC, name: 'db1', roles: [`${MARK}2`] })).rejects.toThrow(
      /Missing permission: TargetTagAdminister[^]*Remedy: .*TargetTagAdminister/,
    );
    expect(await deregisterOctopus(space, 'web1', OURS)).toBe(
      `Octopus: deleted web1, but could not delete the tag ${MARK}`,
    );
  });
});

test('the permissions that the docs list are enough for the whole life of a listening machine', async () => {
  const docs = readFileSync(join(__dirname, '../../../../docs/enrolment.md'), 'utf8');
  octopus.server.permit(docs.match(/(?<=`)[A-Z]\w+(View|Create|Edit|Delete|Administer)(?=`)/g) ?? []);
  const space = await open();
  for (const host of ['one', 'two']) await registerListening(space, host);
  expect(await deregisterOctopus(space, 'web1', OURS)).toBe('Octopus: deleted web1');
  expect([await all(), await all('proxies')]).toEqual([[], []]);
});

test("the server's thumbprint is read from the route that is not deprecated", async () => {
  expect(await (await open()).serverThumbprint()).toBe(octopus.server.thumbprint);
  expect(octopus.server.requests.at(-1).url).toBe('/api/configuration/certificates/certificate-global');
});

test('a name that someone else holds is not taken over', async () => {
  await add('web1', OTHER);
  await expect(registerMachine(await open(), SPEC)).rejects.toThrow(/another machine named web1/);
  expect(await all()).toMatchObject([{ Endpoint: { Thumbprint: OTHER } }]);
});

(swaggerFaults([]) ? test : test.skip)("every call is in Octopus's published API", async () => {
  const space = await open();
  await space.serverThumbprint();
  for (const host of ['one', 'two']) await registerListening(space, host);
  await deregisterOctopus(space, 'web1', OURS);
  expect(new Set(octopus.server.requests.map(({ method }) => method)).size).toBe(4);
  // Target tags are newer than the swagger file.
  expect(swaggerFaults(octopus.server.requests.filter(({ url }) => !url.includes('targettags')))).toEqual([]);
});
