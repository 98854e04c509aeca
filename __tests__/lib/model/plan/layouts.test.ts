import { squidConfig } from '../../../../lib/hosts/squid/config';
import { sshdSettings } from '../../../../lib/hosts/systems/linux/accounts';
import { proxyClients, proxyUsersOf } from '../../../../lib/model/plan/clients';
import { defaultRoutes } from '../../../../lib/model/plan/layout';
import { rulesOf } from '../../../../lib/model/plan/rules';
import { estimateCost } from '../../../../lib/operations/cost/estimate';
import { labOf, LAYOUTS, planOf } from '../../../support/plans';

const rules = (settings, group, direction) =>
  rulesOf(planOf(settings))[group][direction].map(({ peer, port }) => `${peer.cidr} ${port}`);
const squid = (settings) => squidConfig(labOf(settings).manifest).split('\n');

test('each layout has its count of public IPv4 addresses, and its monthly cost', () => {
  const figures = Object.entries(LAYOUTS).map(([name, settings]) => {
    const { publicIpv4, monthly } = estimateCost(planOf(settings));
    return [name, publicIpv4, Math.round(monthly)];
  });
  expect(figures).toEqual([
    ['coreos', 2, 33],
    ['disconnected', 2, 34],
    ['ipv6', 0, 17],
    ['openshift', 2, 70],
    ['peering', 2, 215],
    ['privatelink', 1, 75],
    ['proxy-ipv6', 0, 25],
    ['ssm', 1, 43],
    ['transit', 1, 240],
  ]);
});

test.each(Object.keys(LAYOUTS))('in %s, no private subnet has a default route for IPv4', (name) => {
  const plan = planOf(LAYOUTS[name]);
  expect(defaultRoutes(plan, 'private')).toEqual(name === 'ipv6' ? ['::/0'] : []);
  for (const { subnet, role } of Object.values(plan.hosts))
    if (role === 'node') expect(plan.subnets[subnet].table).toBe('private');
});

test('with ssm, no host admits SSH from outside, and only those that are dialled reach the endpoints', () => {
  const fromOutside = Object.values(rulesOf(planOf({ ...LAYOUTS.ssm, allowFrom: ['198.51.100.7'] })))
    .flatMap(({ ingress }) => ingress)
    .filter(({ peer }) => !peer.cidr.startsWith('10.0.'));
  expect(fromOutside).toEqual([]);
  expect(rules(LAYOUTS.ssm, 'ssm-endpoints', 'ingress')).toEqual(['10.0.12.4/32 443', '10.0.0.11/32 443']);
});

test('with ipv6 entry, IPv4 callers are not admitted, even to a proxy that has an IPv4 address', () => {
  const settings = { entry: 'ipv6', allowFrom: ['198.51.100.7', '2001:db8::7'] };
  expect(rules(settings, 'proxy', 'ingress')).toEqual(['2001:db8::7/128 22', '10.0.0.0/16 3128']);
});

test('with exit ipv6, squid has no rule to the IPv4 internet, not even for Puppet', () => {
  const settings = { ...LAYOUTS['proxy-ipv6'], puppet: { server: 'puppet.example.com' } };
  expect(rules(settings, 'proxy', 'egress')).toEqual(['::/0 80', '::/0 443', '::/0 8140']);
  expect(squid(settings)).toContain('acl inside dst 2001:db8:1::/56');
});

test('a disconnected node may call the registry alone, and gets no package', () => {
  expect(rules(LAYOUTS.disconnected, 'org1/nodes', 'egress')).toEqual(['10.0.0.6/32 5000']);
  expect(rules(LAYOUTS.transit, 'org1/nodes', 'egress')).toEqual(['172.16.0.30/32 5000']);
  expect(planOf(LAYOUTS.disconnected).hosts['org1/web1'].packages).toEqual([]);
});

test("behind PrivateLink every client has a password, and no rule goes by a tenant's address", () => {
  const settings = { ...LAYOUTS.privatelink, mirror: {} };
  expect(proxyUsersOf(planOf(settings))).toEqual(['org1', 'org2', '_shared']);
  expect(squid(settings)).toEqual(
    expect.arrayContaining(['http_access deny !known', 'acl slot2 proxy_auth org2']),
  );
  expect(squid(settings).filter((line) => / src /.test(line))).toEqual([]);
  expect(rules(settings, 'proxy', 'ingress')).toEqual(['100.64.255.0/26 3128']);
});

test("a company's server is called directly on its one port, and squid keeps out of the rest", () => {
  expect(rules(LAYOUTS.peering, 'org1/nodes', 'egress')).toEqual(['10.0.0.4/32 3128', '172.16.0.10/32 8140']);
  const allowed = squid(LAYOUTS.peering).filter((line) => line.startsWith('http_access allow'));
  expect(allowed).toEqual(['http_access allow slot1 slot1_mirrors !inside !unnamed']);
});

test('the OpenShift preset is for the cluster, and for tenants only if asked for', () => {
  const settings = { openshift: LAYOUTS.openshift.openshift, region: 'eu-west-1' };
  const having = (more) =>
    proxyClients(planOf({ ...settings, ...more }))
      .filter(
        ({ allow }) =>
          allow.includes('registry.redhat.io') && allow.includes('tagging.eu-west-1.amazonaws.com'),
      )
      .map(({ name }) => name);
  expect(having({})).toEqual(['_openshift']);
  expect(having({ proxy: { presets: ['openshift'] } })).toEqual(['org1', 'org2', '_openshift']);
});

test("first hops admit the lab's own OpenShift, unless jobs come from elsewhere", () => {
  const { openshift } = LAYOUTS.openshift;
  expect(rules({ openshift }, 'org2/hop1', 'ingress')).toEqual([
    '198.51.100.0/24 22',
    '10.0.32.0/19 22',
    '10.0.64.0/19 22',
  ]);
  expect(rules({ openshift, cluster: { egressFrom: ['192.0.2.9'] } }, 'org2/hop1', 'ingress')).toEqual([
    '198.51.100.0/24 22',
    '192.0.2.9/32 22',
  ]);
});

test("a hop forwards to a company's host by the name that clients ask for, and may call only its address", () => {
  const hostKey = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';
  const settings = {
    ...LAYOUTS.peering,
    tenants: { a: { slot: 1, nodes: { n: { address: 'puppet.corp.example.com', hostKey } } } },
  };
  const { manifest } = labOf(settings);
  expect(sshdSettings(manifest, manifest.plan.hosts['a/hop1'])).toContain(
    '  PermitOpen puppet.corp.example.com:22',
  );
  expect(rules(settings, 'a/hop1', 'egress')).toEqual(['172.16.0.10/32 22', '10.0.0.4/32 3128']);
});
