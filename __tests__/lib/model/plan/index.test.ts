import { planOf } from '../../../support/plans';

test('names that would run together stay apart', () => {
  const one = planOf({ tenants: { 'eu-a': { slot: 1 } } }, 'dev');
  const other = planOf({ tenants: { a: { slot: 1 } } }, 'dev-eu');
  expect([one.tenants['eu-a'].namespace, other.tenants.a.namespace]).toEqual(['dev--eu-a', 'dev-eu--a']);
  expect([one.hosts['eu-a/hop1'].fqdn, other.hosts['a/hop1'].fqdn]).toEqual([
    'hop1.eu-a.dev.lab.internal',
    'hop1.a.dev-eu.lab.internal',
  ]);
});

test('only the proxy and the first hops are in public subnets, and tenants spread over the zones', () => {
  const plan = planOf();
  const hosts = Object.values(plan.hosts);
  expect(hosts.filter((host) => plan.subnets[host.subnet].table === 'public').map((host) => host.id)).toEqual(
    ['proxy', 'org1/hop1', 'org2/hop1'],
  );
  expect(['org1/nodes', 'org2/nodes'].map((id) => plan.subnets[id].zone)).toEqual([0, 1]);
});

test.each([
  [{}, { name: 'debian-13-amd64-*', architecture: 'x86_64' }],
  [{ size: 't4g.small' }, { name: 'debian-13-arm64-*', architecture: 'arm64' }],
  [
    { size: 'g5.xlarge', image: 'debian-12' },
    { name: 'debian-12-amd64-*', architecture: 'x86_64' },
  ],
  [{ image: 'ami-0123456789abcdef0' }, { id: 'ami-0123456789abcdef0' }],
])('a node with %j gets the image %j', (node, image) => {
  expect(planOf({ tenants: { a: { slot: 1, nodes: { node } } } }).hosts['a/node'].image).toMatchObject(image);
});
