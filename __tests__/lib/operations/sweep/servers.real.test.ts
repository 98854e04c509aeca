import { AWX_TOKEN } from '../../../../sandbox/logins';
import { writeFileSync } from 'node:fs';
// Sweep would load it within the first test's time limit, and Jest must first transform its many modules.
import '@kubernetes/client-node';
import { sweep } from '../../../../lib/operations/sweep';
import { startLocalAwx } from '../../../sandbox/awx/support';
import { machineNamed, POLLING_ENDPOINT, startLocalOctopus } from '../../../sandbox/octopus/support';
import { serveHttps } from '../../../support/https';
import { environmentOf, giveId, LAB_ID, smallLab, tagsFor, useAws, vpcExists, writeState } from './support';

useAws();
const markOf = (lab, account = '123456789012') => `hoplab:${account}:us-east-1:${lab}`;
const objects = new Map();
let awx, octopus, cluster;

/** A stand-in for the Kubernetes API, which holds objects by their paths. */
function answer({ method, url, headers }, response) {
  const { pathname, searchParams } = new URL(url, 'https://cluster');
  const lab = searchParams.get('labelSelector')?.replace('hoplab/lab=', '');
  const body = lab
    ? { items: [...objects.values()].filter((object) => object.lab === lab) }
    : objects.get(pathname);
  if (headers.authorization !== 'Bearer admin') return response.writeHead(401).end();
  if (method === 'DELETE') objects.delete(pathname);
  response.writeHead(body ? 200 : 404).end(JSON.stringify({ kind: body ? 'Object' : 'Status', ...body }));
}

beforeAll(async () => {
  [awx, octopus, cluster] = await Promise.all([startLocalAwx(), startLocalOctopus(), serveHttps(answer)]);
  Object.assign(process.env, {
    AWX_TOKEN,
    AWX_CA: awx.ca,
    OCTOPUS_API_KEY: octopus.apiKey,
    OCTOPUS_CA: octopus.ca,
  });
  const server = {
    server: `https://127.0.0.1:${cluster.port}`,
    'certificate-authority-data': btoa(cluster.ca),
  };
  const kubeconfig = {
    clusters: [{ name: 'one', cluster: server }],
    users: [{ name: 'admin', user: { token: 'admin' } }],
    contexts: [{ name: 'one', context: { cluster: 'one', user: 'admin' } }],
    'current-context': 'one',
  };
  writeFileSync(process.env.KUBECONFIG, JSON.stringify(kubeconfig));
});
afterAll(() => Promise.all([awx.server.close(), octopus.close(), cluster.server.close()]));

/** A file cannot name a server on loopback, so the addresses are put in afterwards. */
function run(lab, remove, keep = false) {
  const environment = environmentOf(lab, {
    cluster: {},
    awx: { url: 'https://awx.example.com', keep },
    octopus: { url: 'https://octopus.example.com', environments: ['Development'], roles: ['lab'] },
  });
  Object.assign(environment.awx, { url: awx.url, ca: { variable: 'AWX_CA' } });
  Object.assign(environment.octopus, { url: octopus.url, ca: { variable: 'OCTOPUS_CA' } });
  return sweep(environment, { remove }, () => {});
}

async function addRecords(lab, tenant, mark) {
  const name = `${lab}--${tenant}`;
  objects.set(`/api/v1/namespaces/${name}`, {
    lab,
    metadata: { name, annotations: { 'hoplab/mark': mark } },
  });
  await awx.add('inventories', {
    name,
    description: mark,
    organization: await awx.idOf('organizations', 'org1'),
  });
  const machine = machineNamed(`web1.${tenant}.${lab}.lab.internal`, { Roles: [mark ?? 'web'] });
  expect((await octopus.api('POST', '/api/Spaces-1/machines', machine)).status).toBe(201);
}

const summary = ({ things, failures }) =>
  [...things.map(({ system, status }) => `${system} ${status}`), ...failures].sort();
const inEach = (...statuses) =>
  ['AWX', 'Octopus', 'cluster'].flatMap((system) => statuses.map((status) => `${system} ${status}`));

test("removes the lab's records, and neither an unmarked one nor an instance's", async () => {
  await addRecords('dev', 'org1', markOf('dev'));
  await addRecords('dev', 'org2', undefined);
  await addRecords('dev--a', 'org1', markOf('dev--a'));
  expect(summary(await run('dev', false))).toEqual(inEach('stray', 'unmarked'));
  expect(summary(await run('dev', true))).toEqual(inEach('removed', 'unmarked'));
  expect(summary(await run('dev', false))).toEqual(inEach('unmarked'));
  expect(await awx.names('inventories/')).toEqual(expect.arrayContaining(['dev--a--org1', 'dev--org2']));
  expect([...objects.keys()]).toEqual(['/api/v1/namespaces/dev--org2', '/api/v1/namespaces/dev--a--org1']);
});

test('leaves every record while there is a namesake, in AWS or elsewhere', async () => {
  await smallLab(tagsFor('twin', { 'hoplab:state': 's3://theirs/hoplab' }));
  await addRecords('twin', 'org1', markOf('twin'));
  await run('twin', true);
  expect(summary(await run('twin', false)).filter((line) => !line.startsWith('AWS'))).toEqual(
    inEach('shared'),
  );
  await addRecords('far', 'org1', markOf('far'));
  await addRecords('far', 'org2', markOf('far', '111111111111'));
  await run('far', true);
  expect(summary(await run('far', false))).toEqual(inEach('namesake', 'shared'));
});

test("tells its records from those of another checkout's lab by the id in the mark", async () => {
  giveId('pair');
  await addRecords('pair', 'org1', `${markOf('pair')}:${LAB_ID}`);
  await addRecords('pair', 'org2', `${markOf('pair')}:ffffffffffff`);
  await addRecords('pair', 'org3', markOf('pair'));
  expect(summary(await run('pair', true))).toEqual(inEach('namesake', 'removed', 'shared'));
  expect(summary(await run('pair', false))).toEqual(inEach('namesake', 'shared'));
});

test('takes the records that 0.1.0 marked, if the lab has no namesake', async () => {
  giveId('aged');
  await addRecords('aged', 'org1', markOf('aged'));
  expect(summary(await run('aged', true))).toEqual(inEach('removed'));
});

test("takes only strays from a recorded namespace, and all once the lab stack's state is empty", async () => {
  await addRecords('half', 'org1', markOf('half'));
  const secret = (name) => `/api/v1/namespaces/half--org1/secrets/${name}`;
  for (const name of ['hoplab-chain', 'awx-token', 'awx-token-2', 'theirs']) objects.set(secret(name), {});
  const hook = (name, input) => [
    'terraform_data',
    { input: { value: { json: JSON.stringify(input) } } },
    name,
  ];
  const secretIn = { variable: 'SECRET' };
  const access = {
    url: octopus.url,
    server: { host: 'octopus', port: 443 },
    apiKey: secretIn,
    token: secretIn,
  };
  const machine = { lab: 'half', name: 'web1', service: 'octopus', thumbprint: POLLING_ENDPOINT.Thumbprint };
  writeState('half', [hook('deregister', { ...machine, access })]);
  const recorded = [
    ['kubernetes_namespace_v1', 'half--org1'],
    ['kubernetes_secret_v1', 'half--org1/hoplab-chain'],
  ];
  writeState(
    'half',
    [...recorded, hook('remove_from_awx', { name: 'half--org1', mark: markOf('half'), access })],
    'cluster',
  );
  expect((await run('half', true)).things).toMatchObject([
    { id: 'half--org1/awx-token-2', status: 'removed' },
    { id: 'half--org1/awx-token', status: 'removed' },
  ]);
  expect(objects.has(secret('theirs'))).toBe(true);
  writeState('half', []);
  expect(summary(await run('half', true, true))).toEqual(['AWX kept', 'Octopus removed', 'cluster removed']);
});

test('sweeps the rest when a server refuses', async () => {
  const { VpcId } = await smallLab(tagsFor('lone'));
  await addRecords('lone', 'org1', markOf('lone'));
  process.env.AWX_TOKEN = 'wrong';
  const report = await run('lone', true);
  expect(report.failures).toEqual([{ system: 'AWX', message: expect.stringContaining('Remedy') }]);
  expect(summary(report)).toEqual(expect.arrayContaining(['Octopus removed', 'cluster removed']));
  expect(await vpcExists(VpcId)).toBe(false);
});
