import { parseEnvironment, warningsFor } from '../../../../lib/environment';
import { firewallDomains, resolvableNames } from '../../../../lib/model/plan/dns-names';
import { covers } from '../../../../lib/model/plan/domains';
import { LAYOUTS, planOf, SERVERS, yamlOf } from '../../../support/plans';
import { synth } from '../../../support/synth';
import { expectOneProblem, MINIMAL } from '../../environment/helpers';

const resolves = (settings, name) => resolvableNames(planOf(settings)).some((entry) => covers(entry, name));
const org1 = (keys) => ({ tenants: { org1: { slot: 1, nodes: { web1: {} }, ...keys } } });
const domainJoin = {
  domain: 'ad.example',
  controllers: ['10.200.0.1'],
  user: 'u',
  password: { variable: 'P' },
};
const pulling = (image) => ({ ...LAYOUTS.disconnected, registry: { images: [image] } });

test.each([
  ['a.b.quay.io', {}],
  ['web1.org1.dev.lab.internal', {}],
  ['4.3.0.10.in-addr.arpa', {}],
  ['security.debian.org', {}],
  ['ip-10-0-0-1.eu-west-1.compute.internal', { region: 'eu-west-1' }],
  ['us-east-1.ec2.archive.ubuntu.com', LAYOUTS.ssm],
  ['ssmmessages.us-east-1.amazonaws.com', LAYOUTS.privatelink],
  ['own.example', org1({ allow: ['own.example'] })],
  ['ldap.example', { dns: { allow: ['ldap.example'] } }],
  ['files.s3.us-east-1.amazonaws.com', { s3: { buckets: ['files'] } }],
  ['puppet.example.com', SERVERS],
  ['apt.octopus.com', SERVERS],
  ['any.corp.example.com', LAYOUTS.peering],
  ['dc1.ad.example', org1({ domainJoin, nodes: { win1: { os: 'windows' } } })],
  ['registry-1.docker.io', LAYOUTS.coreos],
  ['cdn01.quay.io', LAYOUTS.disconnected],
  ['pkg-containers.githubusercontent.com', pulling('ghcr.io/a/b')],
  ['layers.s3.eu-west-2.amazonaws.com', pulling('123456789012.dkr.ecr.eu-west-2.amazonaws.com/a')],
  ['api-int-1.elb.us-east-1.amazonaws.com', LAYOUTS.openshift],
  ['vpce-1.sts.us-east-1.vpce.amazonaws.com', LAYOUTS.openshift],
])('%s resolves', (name, settings) => {
  expect(resolves(settings, name)).toBe(true);
});

test.each(Object.keys(LAYOUTS))("%s lets no name out to a stranger's server", (layout) => {
  const names = [
    'data.example.org.test',
    'data.example.com',
    'x.4.113.0.203.in-addr.arpa',
    'data.amazonaws.com',
  ];
  expect(names.filter((name) => resolves(LAYOUTS[layout], name))).toEqual([]);
});

test("of a cluster's domain, only its API and its routes resolve", () => {
  const settings = { zones: 3, openshift: { version: '4.19', name: 'ocp', baseDomain: 'example.org' } };
  const names = ['api', 'api-int', 'console.apps', 'data', 'data.api'];
  expect(names.filter((name) => resolves(settings, `${name}.ocp.example.org`))).toEqual(names.slice(0, 3));
});

test('dns.allow draws a warning with no firewall, and only then', () => {
  const warnings = (dns) => warningsFor(parseEnvironment('dev', yamlOf({ dns })));
  const allow = ['ldap.example'];
  expect(warnings({ firewall: false, allow })).toEqual([expect.stringContaining('dns.allow has no effect')]);
  expect([...warnings({ allow }), ...warnings({ firewall: false })]).toEqual([]);
});

test('a public range gets no reverse names, since its owner may be a stranger', () => {
  expect(resolves({ cidr: '11.1.0.0/16' }, 'x.1.11.in-addr.arpa')).toBe(false);
});

test("entries are in AWS's notation, with none that a wider one holds and none too long", () => {
  const longest = `${`${'a'.repeat(61)}.`.repeat(4)}alone`;
  const plan = planOf({ proxy: { allow: ['.a.test', '.b.a.test', 'c.a.test', `.${longest}`] } });
  expect(firewallDomains(plan).filter((entry) => /\.(test|alone)\.$/.test(entry))).toEqual([
    'a.test.',
    '*.a.test.',
    `${longest}.`,
  ]);
});

test('a long allowlist is spread over lists that one request can fill', () => {
  const settings = { proxy: { allow: Array.from({ length: 600 }, (_, index) => `.site${index}.test`) } };
  const { dns_listed_1, dns_listed_2 } =
    synth(settings).lab.resource.aws_route53_resolver_firewall_domain_list;
  expect(dns_listed_1.domains).toHaveLength(1000);
  expect([...dns_listed_1.domains, ...dns_listed_2.domains]).toEqual(firewallDomains(planOf(settings)));
});

test('hosts wait for the firewall in both VPCs, and set-up for each change of a list', () => {
  const { aws_instance, terraform_data } = synth(LAYOUTS.privatelink).lab.resource;
  expect(aws_instance.hosts.depends_on.join()).toMatch(/dns_firewall_lab.*dns_firewall_egress/);
  expect(terraform_data.configure_exit.depends_on).toContain(
    'aws_route53_resolver_firewall_domain_list.dns_listed_1',
  );
});

test.each([LAYOUTS.ipv6, { dns: { firewall: false } }])('a lab can have no firewall', (settings) => {
  expect(JSON.stringify(synth(settings).lab)).not.toContain('resolver_firewall');
});

test('with egress: ipv6, asking for a firewall is an error', () => {
  expectOneProblem(`${MINIMAL}egress: ipv6\ndns: { firewall: true }`, 'dns.firewall', 'has no DNS firewall');
});
