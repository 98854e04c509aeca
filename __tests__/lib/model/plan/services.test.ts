import { squidConfig } from '../../../../lib/hosts/squid/config';
import { windowsSpec } from '../../../../lib/hosts/systems/windows/configure';
import { rulesOf } from '../../../../lib/model/plan/rules';
import { nodeSlice } from '../../../../lib/model/plan/slices';
import { labOf, planOf, SERVERS } from '../../../support/plans';

const rules = (plan, group, direction) =>
  rulesOf(plan)[group][direction].map(
    ({ protocol, port, lastPort, peer }) =>
      `${protocol} ${peer.cidr}:${port}${lastPort > port ? `-${lastPort}` : ''}`,
  );
const squidPaths = (plan) =>
  squidConfig({ plan })
    .split('\n')
    .filter((line) => line.includes(' path'));

test('servers outside are reached through squid, on their own ports and by enrolled nodes alone', () => {
  const plan = planOf({
    ...SERVERS,
    tenants: {
      a: { slot: 1, nodes: { web: { octopus: false } } },
      b: { slot: 2, nodes: { db: { puppet: false, octopus: false } } },
    },
  });
  expect(squidPaths(plan)).toEqual([
    'acl path0_from src 10.0.129.0/24',
    'acl path0_port port 8140',
    'acl path0_to dstdomain -n puppet.example.com',
    'http_access allow CONNECT path0_from path0_port path0_to !inside',
  ]);
  expect(rules(plan, 'proxy', 'egress')).toContain('tcp 0.0.0.0/0:8140');
  expect(rules(plan, 'a/nodes', 'egress')).toEqual(['tcp 10.0.0.4/32:3128']);
  expect(plan.tenants.a.allow).not.toContain('apt.octopus.com');
});

test('a listening Tentacle is reached from the server by way of squid', () => {
  const octopus = { ...SERVERS.octopus, mode: 'listening', connectsFrom: '192.0.2.9' };
  const plan = planOf({ octopus, tenants: { a: { slot: 1, nodes: { web: {} } } } });
  expect(rules(plan, 'proxy', 'ingress')).toContain('tcp 192.0.2.9/32:3128');
  expect(rules(plan, 'a/nodes', 'ingress')).toEqual(['tcp 10.0.0.11/32:22', 'tcp 10.0.0.4/32:10933']);
  expect(squidPaths(plan).slice(0, 3)).toEqual([
    'acl path0_from src 192.0.2.9/32',
    'acl path0_port port 10933',
    'acl path0_to dst 10.0.129.0/24',
  ]);
});

test('a server on a node is reached directly by nodes, and through its chain by the runner', () => {
  const plan = planOf({
    puppet: { server: 'puppet.infra.dev.lab.internal' },
    tenants: {
      a: { slot: 1, nodes: { web: {}, db: {} } },
      infra: { slot: 2, jumphosts: 2, nodes: { puppet: {} } },
    },
  });
  expect(squidPaths(plan)).toEqual([]);
  expect(rules(plan, 'infra/nodes', 'ingress')).toContain('tcp 10.0.129.0/24:8140');
  expect(plan.puppet.access.server.via).toBe('infra/puppet');
  expect(Object.keys(nodeSlice(plan, plan.hosts['a/web']).hosts)).toEqual([
    'proxy',
    'a/hop1',
    'a/web',
    'infra/hop1',
    'infra/hop2',
    'infra/puppet',
  ]);
});

test('a Windows node gets WinRM from the last hop, paths to its domain, and its password only at set-up', () => {
  const domainJoin = {
    domain: 'corp.example.com',
    controllers: '10.9.0.10',
    user: 'joiner',
    password: { variable: 'TEST_JOIN' },
  };
  const lab = labOf({ tenants: { a: { slot: 1, domainJoin, nodes: { win: { os: 'windows' } } } } });
  const { plan } = lab.manifest;
  expect(rules(plan, 'a/nodes', 'ingress')).toEqual(
    [22, 5985, 5986].map((port) => `tcp 10.0.0.11/32:${port}`),
  );
  expect(rules(plan, 'a/nodes', 'egress')).toEqual(
    expect.arrayContaining(['udp 10.9.0.10/32:88', 'tcp 10.9.0.10/32:49152-65535']),
  );
  expect(() => windowsSpec(lab, plan.hosts['a/win'], 'a')).toThrow(/set the variable TEST_JOIN/);
  process.env.TEST_JOIN = 'secret';
  expect(windowsSpec(lab, plan.hosts['a/win'], 'a')).toMatchObject({
    password: 'admina',
    domainJoin: { password: 'secret' },
  });
});
