import { Awx } from '../../../../../lib/clients/awx/api';
import { removeTenant } from '../../../../../lib/operations/container-groups/awx/remove';
import { checkTenant, syncTenant } from '../../../../../lib/operations/container-groups/awx/sync';
import { awxCandidates } from '../../../../../lib/operations/sweep/awx';
import { AWX_ORG1_TOKEN, AWX_READ_SCOPE_TOKEN, AWX_READER_TOKEN } from '../../../../../sandbox/awx/server';
import { AWX_TOKEN } from '../../../../../sandbox/logins';
import { pem, startLocalAwx } from '../../../../sandbox/awx/support';

const NAME = 'dev & co+1--org1';
const MARK = 'hoplab:1:us-east-1:dev';
const TENANT = {
  name: NAME,
  mark: MARK,
  organization: 'org1',
  maxJobs: 20,
  pod: { metadata: { namespace: 'dev-org1', annotations: { note: 'no' } } },
  cluster: { url: 'https://cluster.example.com', token: 'SECRET-token', ca: pem('AAAA', 'CERTIFICATE') },
  machine: { username: 'ops', privateKey: pem('SECRETkey'), password: 'SECRET "word"' },
  inventory: {
    hosts: { web1: { ansible_port: 2222 }, db1: {} },
    groups: { web: { hosts: ['web1'], vars: { tier: 1 } }, db: { hosts: ['db1'], vars: {} } },
  },
};
let local, awx, lines;

const log = (line) => lines.push(line);
const open = (changes = {}) =>
  Awx.open({ url: local.url, token: { variable: 'TEST_TOKEN' }, ca: { variable: 'TEST_CA' }, ...changes });
const sync = (changes = {}, onLine = log) => syncTenant(awx, { ...TENANT, ...changes }, onLine);
const remove = (onLine = log) => removeTenant(awx, TENANT, onLine);
const launch = async () =>
  (await local.api('POST', '/sandbox/jobs/', { inventory: NAME, credential: NAME })).body;
const failure = (promise) =>
  promise.then(
    () => 'no failure',
    ({ message }) => message,
  );
const groupsOf = async (organization) =>
  local.names(`organizations/${await local.idOf('organizations', organization)}/instance_groups/`);

/** The writes since the last call of this. */
const writes = () =>
  local.server.requests
    .splice(0)
    .filter(({ method }) => method !== 'GET')
    .map(({ method, url }) => `${method} ${url.split('/')[3]}`);

async function start(options = {}) {
  await local?.server.close();
  local = await startLocalAwx(options);
  Object.assign(process.env, { TEST_TOKEN: AWX_TOKEN, TEST_CA: local.ca, HOPLAB_API_TIMEOUT: '10' });
  awx = await open();
  lines = [];
}

beforeEach(() => start());
afterAll(() => local.server.close());

describe('opening', () => {
  test('a refused token names its source, and is not quoted even if the server quotes it', async () => {
    process.env.TEST_TOKEN = 'SECRET-of-nobody';
    expect(await failure(open())).toMatch(/refused.*401\n.*the variable TEST_TOKEN/);
    local.server.failNext({ method: 'GET', path: 'me/', status: 400, body: 'Bad header: Bearer SECRET' });
    expect(await failure(open())).toMatch(/me\/: 400$/);
  });

  test('an untrusted certificate stops it before the token is sent', async () => {
    local.server.requests.length = 0;
    expect(await failure(open({ ca: undefined }))).toMatch(/self-signed[^]*bundle of the CA/);
    expect(local.server.requests).toEqual([]);
  });

  test('an address with no API says so', async () => {
    expect(await failure(open({ url: `${local.url}/home` }))).toMatch(/has no AWX API/);
  });
});

describe('checking', () => {
  test('writes nothing, and lists the organizations if ours is missing', async () => {
    await checkTenant(awx, TENANT, 'org1');
    expect(await failure(checkTenant(awx, TENANT, 'org'))).toMatch(/"org". It has: Default, org1, org2/);
    expect(writes()).toEqual([]);
  });

  test('wants a superuser, also for removal', async () => {
    process.env.TEST_TOKEN = AWX_READER_TOKEN;
    awx = await open();
    expect(await failure(checkTenant(awx, TENANT, 'org1'))).toMatch(/alice.*superuser[^]*TEST_TOKEN/);
    expect(await failure(remove())).toMatch(/superuser/);
  });
});

test.each(['/api/v2/', '/api/controller/v2/'])(
  'under %s, a job gets all it needs, and removal leaves nothing',
  async (prefix) => {
    await start({ prefix });
    await sync();
    const job = await launch();
    expect(job).toEqual({
      jobId: 1,
      podSpecOverride: expect.any(String),
      cluster: {
        host: TENANT.cluster.url,
        bearer_token: 'SECRET-token',
        verify_ssl: true,
        ssl_ca_cert: TENANT.cluster.ca,
      },
      machine: {
        username: 'ops',
        ssh_key_data: TENANT.machine.privateKey,
        password: TENANT.machine.password,
      },
      inventory: {
        all: {
          vars: {},
          hosts: TENANT.inventory.hosts,
          children: { web: { hosts: { web1: {} }, vars: { tier: 1 } }, db: { hosts: { db1: {} }, vars: {} } },
        },
      },
    });
    expect(JSON.parse(job.podSpecOverride)).toEqual({
      metadata: { namespace: 'dev-org1', annotations: { note: 'no', 'hoplab/owner': MARK } },
    });
    expect(await groupsOf('org1')).toEqual([]);
    expect(await local.all('inventories/')).toMatchObject([{ prevent_instance_group_fallback: true }]);

    await local.api('DELETE', '/sandbox/jobs/1/');
    await remove();
    await remove();
    expect(await local.objects()).toEqual([]);
    expect(lines.join()).not.toContain('SECRET');
  },
);

describe('syncing', () => {
  test('has AWX hold back the jobs that the quota would refuse', async () => {
    await sync({ maxJobs: 1 });
    expect([await launch(), await launch()]).toMatchObject([
      { jobId: 1 },
      { detail: expect.stringMatching(/pending/) },
    ]);
  });

  test('with a read token, says which token it needs', async () => {
    process.env.TEST_TOKEN = AWX_READ_SCOPE_TOKEN;
    awx = await open();
    expect(await failure(sync())).toMatch(/refused POST.*403\n.*write scope in the variable TEST_TOKEN/);
  });

  test('again only renews the credentials, with more hosts than fit a page', async () => {
    const names = Array.from({ length: 27 }, (_, index) => `node${index}`);
    const hosts = Object.fromEntries(names.map((name) => [name, { a: 1 }]));
    const inventory = { hosts, groups: { nodes: { hosts: names, vars: {} } } };
    await sync({ inventory });
    await local.api('PATCH', `hosts/${await local.idOf('hosts', 'node0')}/`, { variables: '---\na: 1' });
    writes();
    await sync({ inventory });
    expect(writes()).toEqual([
      'POST credentials',
      'PATCH instance_groups',
      'DELETE credentials',
      'PATCH credentials',
    ]);
  });

  test('updates in place, and moves to another organization even if cut off on the way', async () => {
    await sync();
    const [, ...lasting] = await local.objects();
    const before = [expect.arrayContaining(lasting), await local.idOf('hosts', 'web1')];
    const changes = {
      organization: 'org2',
      pod: { metadata: { namespace: 'other' } },
      cluster: { ...TENANT.cluster, token: 'new' },
      machine: { username: 'root', privateKey: pem('BBBB') },
      inventory: {
        hosts: { web1: { ansible_port: 22 }, web2: {} },
        groups: { web: { hosts: ['web2'], vars: { tier: 2 } } },
      },
    };
    const path = `inventories/${await local.idOf('inventories', NAME)}/`;
    local.server.failNext({ method: 'PATCH', path, status: 400, afterEffect: true });
    expect(await failure(sync(changes))).toMatch(/failed PATCH/);
    await sync(changes);

    expect([await local.objects(), await local.idOf('hosts', 'web1')]).toEqual(before);
    expect([await groupsOf('org1'), await groupsOf('org2')]).toEqual([[], []]);
    expect(
      await local.all(`credentials/?organization=${await local.idOf('organizations', 'org2')}`),
    ).toHaveLength(1);
    const job = await launch();
    expect(job.podSpecOverride).toContain('other');
    expect(job.cluster.bearer_token).toBe('new');
    expect(job.machine).toEqual({ username: 'root', ssh_key_data: pem('BBBB') });
    expect(job.inventory.all.hosts).toEqual(changes.inventory.hosts);
    expect(job.inventory.all.children).toEqual({ web: { hosts: { web2: {} }, vars: { tier: 2 } } });
  });

  test("leaves users' hosts and groups, also a host whose only group goes, and refuses to take their names", async () => {
    await sync();
    const inventory = await local.idOf('inventories', NAME);
    await local.add('groups', { name: 'theirs', inventory });
    for (const group of ['web', 'db']) {
      const id = await local.add('hosts', { name: `their-${group}`, inventory });
      await local.api('POST', `groups/${await local.idOf('groups', group)}/hosts/`, { id });
    }
    local.server.failNext({ method: 'POST', path: `${inventory}/groups/`, status: 502, afterEffect: true });
    await sync({ inventory: { hosts: { db1: {} }, groups: { web: { hosts: [], vars: {} } } } });
    expect(await local.names('hosts/')).toEqual(['db1', 'their-db', 'their-web']);
    expect(await local.names('groups/')).toEqual(['theirs', 'web']);
    expect(await local.names(`groups/${await local.idOf('groups', 'web')}/hosts/`)).toEqual(['their-web']);

    const clash = { hosts: { 'their-db': {}, theirs: {} }, groups: {} };
    expect(await failure(sync({ inventory: clash }))).toMatch(/host "their-db".*group "theirs"/);
    expect(await local.names('hosts/')).toContain('db1');
  });

  test('survives POSTs whose answers were lost', async () => {
    const paths = ['v2/credentials/', 'v2/instance_groups/', 'v2/inventories/', 'v2/hosts/', 'v2/groups/'];
    local.server.failNext(...paths.map((path) => ({ method: 'POST', path, status: 502, afterEffect: true })));
    await sync();
    expect(await local.objects()).toHaveLength(4);
    expect((await launch()).inventory.all.children.web.hosts).toEqual({ web1: {} });
  });

  test('does not adopt a namesake that appears meanwhile', async () => {
    const write = awx.write.bind(awx);
    jest.spyOn(awx, 'write').mockImplementationOnce(async (...call) => {
      await local.add('instance_groups', { name: NAME });
      return write(...call);
    });
    expect(await failure(sync())).toMatch(/did not make.*container group/);
  });

  test('waits for an inventory that is pending deletion', async () => {
    let time = 1;
    await start({ now: () => time });
    await sync();
    const old = await local.idOf('inventories', NAME);
    await local.api('DELETE', `inventories/${old}/`);
    await sync({}, (line) => line.includes('pending deletion') && (time += 1000));
    expect(await local.idOf('inventories', NAME)).not.toBe(old);
    expect(await local.names('hosts/')).toEqual(['db1', 'web1']);
  });

  test('names the input that AWX rejects, but not its value', async () => {
    const message = await failure(sync({ machine: { username: 'ops', privateKey: 'SECRET' } }));
    expect(message).toMatch(/because of inputs: ssh_key_data/);
    expect(message).not.toContain('SECRET');
  });

  test.each([403, 422, 500])('does not quote a %i that echoes a credential', async (status) => {
    process.env.HOPLAB_API_TIMEOUT = '0.1';
    local.server.failNext({ method: 'POST', path: 'credentials/', status, body: TENANT.cluster });
    const message = await failure(sync());
    expect(message).toContain(` ${status}`);
    expect(message).not.toContain('SECRET');
  });
});

describe('the cluster credential and the organization', () => {
  const asAdmin = (path, body) => local.api('POST', path, body, AWX_ORG1_TOKEN);
  const clusterCredentials = async () =>
    (await local.all('credentials/')).filter(({ kind }) => kind !== 'ssh');
  let organization, attached;

  beforeEach(async () => {
    organization = await local.idOf('organizations', 'org1');
    const template = await asAdmin('job_templates/', { name: 'theirs', organization });
    attached = `job_templates/${template.body.id}/credentials/`;
    await sync();
  });

  /** Leaves the objects as release 0.1.0 made them, with the credential in a template of the organization's admin. */
  async function makeOld() {
    const [{ id }] = await clusterCredentials();
    await local.api('PATCH', `credentials/${id}/`, { organization });
    const group = await local.idOf('instance_groups', NAME);
    await local.api('POST', `organizations/${organization}/instance_groups/`, { id: group });
    expect((await asAdmin(attached, { id })).status).toBe(204);
    return id;
  }

  test("the organization's admin can neither attach nor copy it", async () => {
    const [{ id, ...credential }] = await clusterCredentials();
    expect(credential.organization).toBeNull();
    expect((await asAdmin(attached, { id })).status).toBe(403);
    expect((await asAdmin(`credentials/${id}/copy/`, { name: 'mine' })).status).toBe(403);
  });

  test("the organization's other jobs do not run in the lab's pods", async () => {
    await local.add('inventories', { name: 'other', organization });
    const { body } = await local.api('POST', '/sandbox/jobs/', { inventory: 'other', credential: NAME });
    expect(body.detail).toMatch(/would not run in a container group/);
  });

  test.each(['org1', 'org2'])(
    'an upgrade in %s takes it from a template, and unlinks the group',
    async (name) => {
      await makeOld();
      await sync({ organization: name, cluster: { ...TENANT.cluster, token: 'renewed' } });
      expect(await local.names(attached)).toEqual([]);
      expect(await clusterCredentials()).toMatchObject([{ organization: null }]);
      expect(await groupsOf('org1')).toEqual([]);
      expect((await launch()).cluster.bearer_token).toBe('renewed');
    },
  );

  test("the token is never written to an existing credential, which may be a user's copy with the same name and mark", async () => {
    const copy = (await asAdmin(`credentials/${await makeOld()}/copy/`, { name: 'mine' })).body.id;
    await local.api('PATCH', `credentials/${copy}/`, { name: NAME, organization: null });
    const earlier = (await clusterCredentials()).map(({ id }) => id);
    await sync();
    expect((await clusterCredentials()).map(({ id }) => earlier.includes(id))).toEqual([false]);
  });

  test.each(['old', 'new'])('a destroy and a sweep each find it in its %s form', async (form) => {
    if (form === 'old') await makeOld();
    const things = await awxCandidates(awx, { lab: 'dev', mark: MARK }, { recorded: [], keep: false }, log);
    expect(things.filter(({ kind, status }) => kind === 'credential' && status === 'stray')).toHaveLength(2);
    await remove();
    expect(await local.objects()).toEqual([]);
  });
});

test.each(['', `${MARK}2`])('namesakes marked "%s" are refused by sync and left by removal', async (mark) => {
  if (mark) await sync({ mark });
  else {
    const fields = { name: NAME, organization: await local.idOf('organizations', 'org1') };
    await local.add('inventories', fields);
    await local.add('instance_groups', { name: NAME, pod_spec_override: `{ not YAML: ${MARK}` });
    const inputs = { host: 'h', bearer_token: 't' };
    const [machine, cluster] = await local.all('credential_types/');
    await local.add('credentials', { ...fields, credential_type: machine.id });
    await local.add('credentials', { ...fields, credential_type: cluster.id, inputs });
  }
  writes();
  const all = /inventory.*container group.*cluster credential.*machine credential.*\n.*rename/;
  expect(await failure(checkTenant(awx, TENANT, 'org1'))).toMatch(all);
  expect(await failure(sync())).toMatch(all);
  await remove();
  expect(writes()).toEqual([]);
  expect(lines.filter((line) => line.startsWith('Left'))).toHaveLength(4);
});

describe('removing', () => {
  test('gives up on a running job, names it, and leaves it its credentials', async () => {
    await sync();
    await launch();
    process.env.HOPLAB_API_TIMEOUT = '0.2';
    expect(await failure(remove())).toMatch(/in use by job 1\.\n.*cancel it/);
    expect(await local.objects()).toHaveLength(4);
  });

  test('waits for a job, its events and the slow deletion', async () => {
    let time = 1;
    await start({ eventsMs: 250, deletionMs: 250, now: () => time });
    await sync();
    await launch();
    // The clock moves only after AWX has objected, so the removal meets each of the three obstacles.
    const [call, statuses] = [awx.call.bind(awx), []];
    jest.spyOn(awx, 'call').mockImplementation(async (method, ...rest) => {
      const answer = await call(method, ...rest);
      if (method === 'DELETE') statuses.push(answer.status);
      if (answer.status === 409) await local.api('DELETE', '/sandbox/jobs/1/');
      if (answer.status === 403) time += 250;
      return answer;
    });
    await remove((line) => line.includes('pending deletion') && (time += 250));
    expect(statuses).toEqual([409, 403, 202, 204, 204, 204]);
    expect(await local.objects()).toEqual([]);
  });

  test('gives up on a deletion that never ends, also one begun earlier', async () => {
    await start({ now: () => 1 });
    await sync();
    await local.api('DELETE', `inventories/${await local.idOf('inventories', NAME)}/`);
    process.env.HOPLAB_API_TIMEOUT = '0.2';
    expect(await failure(remove())).toMatch(/did not finish deleting the inventory/);
  });

  test('does not wait on a 403 that is not about a job, and takes a 404 as done', async () => {
    await sync();
    local.server.failNext({ method: 'DELETE', path: '/', status: 403, body: { detail: 'No permission.' } });
    expect(await failure(remove())).toMatch(/refused to delete.*No permission[^]*write scope/);
    local.server.failNext({ method: 'DELETE', path: '/', status: 404, afterEffect: true });
    await remove();
    expect(await local.objects()).toEqual([]);
  });
});
