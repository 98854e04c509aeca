import { parseEnvironment, warningsFor } from '../../../../lib/environment';
import { LAYOUTS, yamlOf } from '../../../support/plans';
import { expectOneProblem } from '../helpers';

const { ipv6, ssm, privatelink, disconnected, coreos, peering, transit, openshift } = LAYOUTS;
const node = (settings) => ({ tenants: { a: { slot: 1, nodes: { n: settings } } } });
const company = (settings) => ({ ...peering, company: { ...peering.company, ...settings } });
const PUPPET = { puppet: { server: 'puppet.example.com' } };
const HOST_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';
const outsideHop = { address: '192.0.2.7', user: 'jump', hostKey: HOST_KEY };
const LISTENING = { url: 'https://o.example.com', environments: ['d'], roles: ['r'], mode: 'listening' };

test.each([
  ['cluster', 'Job pods cannot use ssm entry', { ...ssm, cluster: {} }],
  ['entry', 'no internet gateway', { ...privatelink, entry: undefined }],
  ['proxy.auth', 'only by their passwords', { ...privatelink, proxy: { auth: false } }],
  ['proxy.exit', 'needs IPv4', { ...privatelink, proxy: { exit: 'ipv6' } }],
  ['allowFrom', 'IPv6 addresses, and this has none', { ...ipv6, allowFrom: ['198.51.100.7'] }],
  ['allowFrom[0]', 'Write 2001:db8::/64', { ...ipv6, allowFrom: ['2001:db8::7/64'] }],
  ['allowFrom[1]', 'overlaps 2001:db8::/32', { ...ipv6, allowFrom: ['2001:DB8::/32', '2001:db8::7'] }],
  ['cluster.egressFrom', 'IPv6 addresses', { ...ipv6, cluster: { egressFrom: ['198.51.100.20'] } }],
  ['proxy.allow', 'there is no proxy', { ...ipv6, proxy: { allow: ['example.com'] } }],
  ['tenants.a.allow', 'no site', { ...disconnected, tenants: { a: { slot: 1, allow: ['example.com'] } } }],
  ['puppet.viaProxy', 'there is no proxy', { ...ipv6, puppet: { ...PUPPET.puppet, viaProxy: true } }],
  [
    'cluster.viaProxy',
    'public IPv4 address',
    { ...LAYOUTS['proxy-ipv6'], cluster: { viaProxy: true, api: 'https://api.example.com' } },
  ],
  ['octopus.connectsFrom', 'polling', { ...ssm, octopus: { ...LISTENING, connectsFrom: ['192.0.2.22'] } }],
  ['puppet.viaProxy', 'no route to the company', { ...peering, ...privatelink, company: peering.company }],
  ['proxy.image', 'agent', { ...ssm, proxy: coreos.proxy }],
  [
    'tenants.a.jumphosts[0].image',
    'agent',
    { ...ssm, tenants: { a: { slot: 1, jumphosts: [{ image: 'debian-13' }] } } },
  ],
  [
    'tenants.a.jumphosts[0]',
    'there is none',
    { ...ssm, tenants: { a: { slot: 1, jumphosts: [outsideHop, {}] } } },
  ],
  [
    'tenants.a.jumphosts[1].address',
    'no route',
    { ...ssm, tenants: { a: { slot: 1, jumphosts: [{}, outsideHop] } } },
  ],
  ['tenants.a.nodes.n.image', 'Only the proxy', node({ image: 'fedora-coreos' })],
  ['proxy.container', 'only on Fedora CoreOS', { proxy: { container: 'quay.io/a/squid' } }],
  ['tenants.a.nodes.n.packages', 'downloads nothing', { ...disconnected, ...node({ packages: ['git'] }) }],
  ['puppet.server', 'no way to', { ...disconnected, ...PUPPET, ...node({ image: 'ami-12345678' }) }],
  [
    'tenants.org1.nodes.web1',
    'download an agent',
    { ...peering, egress: 'disconnected', puppet: { server: peering.puppet.server } },
  ],
  ['registry', 'Only a disconnected lab', { registry: {} }],
  ['registry.images[0]', 'full name', { ...disconnected, registry: { images: ['busybox'] } }],
  [
    'registry.images[1]',
    'same name',
    { ...disconnected, registry: { images: ['quay.io/a/b', 'ghcr.io/a/b'] } },
  ],
  [
    'registry.images',
    "lab's own",
    { ...transit, registry: { ...transit.registry, images: ['quay.io/a/b'] } },
  ],
  ['registry', 'needs a login', { ...transit, registry: { server: transit.registry.server } }],
  ['registry.server', 'company.servers', { ...transit, company: undefined }],
  ['company', 'exactly one way', company({ transitGateway: 'tgw-12345678' })],
  ['company', 'exactly one way', company({ peering: undefined })],
  ['company.ranges[1]', 'default route', company({ ranges: ['172.16.0.0/16', '0.0.0.0/0'] })],
  ['company.ranges[1]', "lab's own range", company({ ranges: ['172.16.0.0/16', '10.0.1.0/24'] })],
  [
    'company.dns.servers[0]',
    'No route',
    company({ dns: { domains: ['a.example'], servers: ['172.17.0.2'] } }),
  ],
  ['company.dns', 'both domains and servers', company({ dns: { domains: ['a.example'] } })],
  ['egress', 'no IPv6 address', { ...openshift, egress: 'ipv6' }],
  ['openshift.clusterNetwork', 'overlaps 10.128.0.0/16', { ...openshift, cidr: '10.128.0.0/16' }],
  [
    'openshift.mirrors["quay.io/a"]',
    'names no server',
    { ...openshift, openshift: { ...openshift.openshift, mirrors: { 'quay.io/a': 'a' } } },
  ],
  ['proxy.allow[0]', 'VPC endpoint', { ...openshift, proxy: { allow: ['sts.us-east-1.amazonaws.com'] } }],
  ['allowFrom[0]', 'go to the company', { ...peering, allowFrom: ['172.16.4.0/24'] }],
  [
    'company.dns.domains[0]',
    "lab's own",
    company({ dns: { domains: ['lab.lab.internal'], servers: ['172.16.0.2'] } }),
  ],
  [
    'tenants.a.nodes.n.address',
    'whole company',
    { ...peering, ...node({ address: 'db.corp.example.com', hostKey: HOST_KEY }) },
  ],
  [
    'tenants.a.jumphosts[0].address',
    'no route',
    { ...ssm, mirror: {}, tenants: { a: { slot: 1, jumphosts: [outsideHop] } } },
  ],
  ['openshift.baseDomain', "lab's own", { ...openshift, domain: 'example.com' }],
  [
    'openshift.clusterNetwork',
    'a /20 or larger',
    { ...openshift, openshift: { ...openshift.openshift, clusterNetwork: '10.128.0.0/24' } },
  ],
  ['openshift.version', '4.14', { ...openshift, openshift: { ...openshift.openshift, version: '3.11' } }],
])('refuses %s: %s', (path, words, settings) => expectOneProblem(yamlOf(settings), path, words));

test.each([
  ['a company range around the lab', company({ ranges: ['10.0.0.0/8', '172.16.0.0/12'] })],
  [
    'a listening Tentacle whose server is in the company',
    { ...company({ servers: { 'O.example.com.': '172.16.0.9' } }), octopus: LISTENING },
  ],
  [
    'an image that brings the agent',
    {
      ...peering,
      egress: 'disconnected',
      puppet: { server: peering.puppet.server },
      ...node({ image: 'ami-12345678' }),
    },
  ],
])('accepts %s', (_, settings) => expect(parseEnvironment('dev', yamlOf(settings)).name).toBe('dev'));

test('4.20 stays 4.20', () => {
  const text = yamlOf(openshift).replace('4.19', '4.20');
  expect(parseEnvironment('dev', text).openshift.version).toBe('4.20');
});

test('addresses that the entry cannot use, and ::/0, draw a warning', () => {
  expect(
    warningsFor(parseEnvironment('dev', yamlOf({ ...ipv6, allowFrom: ['::/0', '198.51.100.7'] }))),
  ).toEqual([
    expect.stringContaining('nobody is admitted from 198.51.100.7/32'),
    expect.stringContaining('the whole internet'),
  ]);
});
