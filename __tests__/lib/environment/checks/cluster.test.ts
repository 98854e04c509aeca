import { squidConfig } from '../../../../lib/hosts/squid/config';
import { rulesOf } from '../../../../lib/model/plan/rules';
import { tenantSlice } from '../../../../lib/model/plan/slices';
import { planOf } from '../../../support/plans';
import { expectOneProblem, labWith, MINIMAL, node } from '../helpers';

const API = 'https://api.ocp.example.com:6443';

test.each([
  ['awx: { url: "https://awx.example.com" }', 'awx', 'cluster: {}'],
  ['cluster: {}\nawx: {}', 'awx.url', 'url: https://'],
  ['cluster: {}\nawx: { url: "https://awx.example.com", token: abc }', 'awx.token', 'not the secret itself'],
  ['cluster: { viaProxy: true }', 'cluster.viaProxy', 'api: https://'],
  ['cluster: { egressFrom: [10.0.0.0/8] }', 'cluster.egressFrom[0]', 'reach each other'],
  ['cluster: { tunnel: { socks: 80 } }', 'cluster.tunnel.socks', '1024'],
  ['cluster: { tunnel: { image: "https://quay.io/ee" } }', 'cluster.tunnel.image', 'image'],
  ['cluster: { quota: { memory: 8GB } }', 'cluster.quota.memory', '8Gi'],
  [`cluster: { tunnel: { socks: /tmp/s } }\n${node('os: windows')}`, 'cluster.tunnel.socks', 'WinRM'],
])('%j is refused', (text, path, words) => expectOneProblem(MINIMAL + text, path, words));

test("a cluster's API is not opened to everyone", () => {
  const text = `region: us-east-1\nallowFrom: 0.0.0.0/0\ncluster: { viaProxy: true, api: "${API}" }`;
  expectOneProblem(text, 'cluster.viaProxy', 'everyone');
});

test('addresses are taken as people copy them', () => {
  const { awx, cluster } = labWith(
    'cluster: { tunnel: { socks: "127.0.0.1:1080" } }\nawx: { url: "https://AAP.example.com/api/controller/v2/" }',
  );
  expect([awx.url, cluster.tunnel.socks]).toEqual(['https://aap.example.com', 1080]);
});

test("the cluster's addresses are admitted to the first hops, and nowhere else", () => {
  const rules = rulesOf(planOf({ cluster: { egressFrom: '192.0.2.7' } }));
  const admitting = Object.keys(rules).filter((id) => JSON.stringify(rules[id]).includes('192.0.2.7/32'));
  expect(admitting).toEqual(['org1/hop1', 'org2/hop1']);
});

test('viaProxy opens one port of one name to allowFrom, also inside the VPC', () => {
  const plan = planOf({ cluster: { viaProxy: true, api: API } });
  expect(squidConfig({ plan })).toContain(`acl path0_from src 198.51.100.0/24
acl path0_port port 6443
acl path0_to dstdomain -n api.ocp.example.com
http_access allow CONNECT path0_from path0_port path0_to !never`);
  expect(squidConfig({ plan })).toContain('acl never dst 169.254.0.0/16');
  expect(rulesOf(plan).proxy.ingress).toContainEqual(
    expect.objectContaining({ port: 3128, peer: { cidr: '198.51.100.0/24' } }),
  );
});

test("a tenant's organization is its own, the lab's, or its name, and sets up no host again", () => {
  const tenants = { a: { slot: 1, organization: 'Team A' }, b: { slot: 2 } };
  const plans = [{}, { organization: 'Lab' }].map((awx) =>
    planOf({ tenants, awx: { url: 'https://awx.example.com', ...awx } }),
  );
  expect(plans.map(({ awx }) => awx.organizations)).toEqual([
    { a: 'Team A', b: 'b' },
    { a: 'Team A', b: 'Lab' },
  ]);
  expect(tenantSlice(plans[0], 'b')).toEqual(tenantSlice(plans[1], 'b'));
});
