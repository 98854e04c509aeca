import { checkTenant } from '../../../../../lib/operations/container-groups/awx/sync';
import { AWX_READ_SCOPE_TOKEN } from '../../../../../sandbox/awx/server';
import { pem } from '../../../../sandbox/awx/support';
import {
  awx,
  failure,
  groupsOf,
  launch,
  lines,
  local,
  MARK,
  NAME,
  remove,
  signInWith,
  start,
  sync,
  TENANT,
  useAwx,
  writes,
} from './support';

useAwx();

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

test('has AWX hold back the jobs that the quota would refuse', async () => {
  await sync({ maxJobs: 1 });
  expect([await launch(), await launch()]).toMatchObject([
    { jobId: 1 },
    { detail: expect.stringMatching(/pending/) },
  ]);
});

test('with a read token, says which token it needs', async () => {
  await signInWith(AWX_READ_SCOPE_TOKEN);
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
