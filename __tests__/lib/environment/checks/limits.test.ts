import { planOf } from '../../../support/plans';

const nodes = (count, settingsOf = () => ({})) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`n${i}`, settingsOf(i)]));
const oneTenant = (tenant, more = {}) => ({ tenants: { a: { slot: 1, ...tenant } }, ...more });
const SMALL = { cidr: '10.0.0.0/20' };

test.each([
  [
    'nodes',
    oneTenant({ nodes: nodes(12) }, SMALL),
    /Needs 12 addresses for nodes.*leaves each tenant 11[^]*\/19 or larger/,
  ],
  ['nodes for any VPC', oneTenant({ nodes: nodes(252) }), /leaves each tenant 251[^]*another tenant/],
  ['hops', oneTenant({ jumphosts: 13 }, SMALL), /Needs 12 addresses for private hops/],
  ['SSH ports', oneTenant({ nodes: nodes(60, (i) => ({ sshPort: 2000 + i })) }), /a\/hop1 61 egress rules/],
  [
    "of a cluster's ranges",
    { mirror: {}, cluster: { egressFrom: Array.from({ length: 60 }, (_, i) => `203.0.113.${i}`) } },
    /egressFrom: .*hop1 61 ingress rules/,
  ],
  [
    'user data',
    oneTenant({ nodes: { n: { bootCommands: ['>'.repeat(2700)] } } }),
    /user data \d+ bytes, and AWS permits 16384/,
  ],
  [
    'characters in a namespace',
    { tenants: { ['t'.repeat(59)]: { slot: 1 } } },
    /namespace dev--t+ has 64 characters/,
  ],
  [
    'characters in a DNS name',
    oneTenant({ nodes: { ['n'.repeat(63)]: {} } }, { domain: Array(3).fill('d'.repeat(61)).join('.') }),
    /DNS name .* has 255 characters/,
  ],
])('too many %s are refused before synthesis', (_what, settings, message) => {
  expect(() => planOf(settings)).toThrow(message);
});

test('a lab has 50 tenants, 16 hops and 500 hosts, and no host more', () => {
  const tenants = (more) =>
    Object.fromEntries(
      Array.from({ length: 50 }, (_, i) => [
        `t${i}`,
        i === 0 ? { slot: 50, jumphosts: 16, nodes: nodes(43 + more) } : { slot: i, nodes: nodes(8) },
      ]),
    );
  expect(Object.keys(planOf({ tenants: tenants(0), mirror: {} }).hosts)).toHaveLength(502);
  expect(() => planOf({ tenants: tenants(1) })).toThrow(
    /tenants: Has 501 hops and nodes, and a lab may build 500/,
  );
});

test('what just fits is accepted', () => {
  expect(Object.keys(planOf(oneTenant({ jumphosts: 12, nodes: nodes(11) }, SMALL)).hosts)).toHaveLength(24);
});

test.each([
  [{ proxy: { connectPorts: [8443] } }, /connectPorts[^]*Add 443/],
  [{ domain: 'lab.local' }, /multicast[^]*"lab\.internal"/],
])('%j, which would break the hosts, is refused', (settings, message) => {
  expect(() => planOf(settings)).toThrow(message);
});
