import { groupsOf } from '../../lib/model/plan/layout';
import { rulesOf } from '../../lib/model/plan/rules';
import { agentSettings } from '../../lib/operations/enrol/puppet/agent-files';
import { LAYOUTS, planOf, SERVERS } from '../support/plans';
import { synth } from '../support/synth';

describe('behind PrivateLink', () => {
  const settings = {
    ...LAYOUTS.privatelink,
    puppet: SERVERS.puppet,
    octopus: SERVERS.octopus,
    tenants: {
      both: { slot: 1, nodes: { n: {} } },
      puppet: { slot: 2, nodes: { n: { octopus: false } } },
      neither: { slot: 3, nodes: { n: { puppet: false, octopus: false } } },
    },
  };

  test("only the nodes of an enrolled tenant may call a service's port of squid", () => {
    const rules = rulesOf(planOf(settings));
    const ports = (group) => rules[group].egress.map(({ port }) => port).filter((port) => port > 3000);
    expect(['both/nodes', 'puppet/nodes', 'neither/nodes', 'both/hop1'].map(ports)).toEqual([
      [3128, 3129, 3130],
      [3128, 3129],
      [3128],
      [3128],
    ]);
  });

  test("nor may OpenShift's machines, whose own groups let everything out", () => {
    const plan = planOf({ ...settings, zones: 3, openshift: { version: '4.19', baseDomain: 'example.com' } });
    const sources = rulesOf(plan)['proxy-endpoint'].ingress.filter(({ port }) => port === 3129);
    expect(sources.map(({ peer }) => peer.cidr)).toEqual(
      ['both/nodes', 'puppet/nodes'].map((group) => plan.groups[group].cidr),
    );
  });

  test('the balancer forwards those ports, and the agent calls its own', () => {
    const { aws_lb_listener: listeners } = synth(settings).lab.resource;
    expect(
      Object.values(listeners)
        .map(({ port }) => port)
        .sort(),
    ).toEqual([3128, 3129, 3130]);
    const plan = planOf(settings);
    expect(agentSettings(plan, plan.puppet.access.server, 'n', plan.hosts['both/n'].puppet)).toContain(
      'http_proxy_port = 3129',
    );
  });
});

describe("OpenShift's subnets", () => {
  const company = {
    transitGateway: 'tgw-01234567',
    ranges: ['172.16.0.0/16'],
    servers: { 'registry.example.com': ['172.16.0.30'], 'git.example.com': ['172.16.0.31'] },
  };
  const labWith = (more, openshift = {}) => ({
    company,
    openshift: { version: '4.19', baseDomain: 'example.com', ...openshift },
    ...more,
  });
  const routes = (settings) =>
    Object.keys(synth(settings).lab.locals.company_routes).filter((key) => key.startsWith('cluster '));
  const hop = {
    address: '172.16.0.40',
    user: 'me',
    key: 'hop.key',
    hostKey: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl',
  };

  test.each([
    ['nothing by default', labWith({}), []],
    ['the ranges that the file lists', labWith({}, { companyRanges: ['172.16.8.0/24'] }), ['172.16.8.0/24']],
    [
      "the company's registry",
      labWith({
        egress: 'disconnected',
        proxy: undefined,
        registry: { server: 'registry.example.com', user: 'me' },
      }),
      ['172.16.0.30/32'],
    ],
    [
      'the hop at which job pods start',
      labWith({ tenants: { a: { slot: 1, jumphosts: [hop] } } }),
      ['172.16.0.40/32'],
    ],
  ])('have a route in the company to %s', (_what, settings, ranges) => {
    expect(routes(settings)).toEqual(ranges.map((range) => `cluster ${range}`));
  });

  test('are refused a range that is not routed to the company', () => {
    expect(() => planOf(labWith({}, { companyRanges: ['192.168.0.0/24'] }))).toThrow(
      /companyRanges\[0\].*: This is not a part of the company network/,
    );
  });
});

test.each([1, 59, 60])(
  '%i entries in allowFrom are admitted to every entry host, and to no other',
  (count) => {
    const allowFrom = Array.from({ length: count }, (_, index) => `198.51.100.${index}/32`);
    const plan = planOf({ allowFrom, mirror: {}, cluster: { egressFrom: ['203.0.113.9'] } });
    const rules = rulesOf(plan);
    const admitted = (host) =>
      groupsOf(plan, plan.hosts[host])
        .flatMap((group) => rules[group].ingress)
        .filter(({ port, peer }) => port === 22 && !peer.cidr.startsWith('10.'))
        .map(({ peer }) => peer.cidr)
        .sort();
    expect(['proxy', 'mirror', 'org1/hop1', 'org1/hop2'].map(admitted)).toEqual(
      [allowFrom, allowFrom, [...allowFrom, '203.0.113.9/32'], []].map((list) => list.toSorted()),
    );
    expect(Math.max(...Object.values(rules).map(({ ingress }) => ingress.length))).toBeLessThanOrEqual(60);
  },
);
