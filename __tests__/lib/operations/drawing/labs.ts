import { allHosts } from '../../../../lib/model/plan/hosts';
import { LAYOUTS, planOf, SERVERS } from '../../../support/plans';

const hostKey = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';
const hop = (address) => ({ address, user: 'jump', hostKey, key: { variable: 'KEY' } });
const node = (address) => ({ address, hostKey, key: { variable: 'KEY' } });
const named = (count, prefix, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [prefix + (index + 1), make(index + 1)]));

const sized = (tenants, jumphosts, nodes, settings = {}) => ({
  ...settings,
  tenants: named(tenants, 'org', (slot) => ({ slot, jumphosts, nodes: named(nodes, 'web', () => ({})) })),
});

const long = (letter) => letter.repeat(30);

const SETTINGS = {
  ...LAYOUTS,
  example: SERVERS,
  mixed: {
    zones: ['us-east-1b', 'us-east-1d'],
    mirror: {},
    s3: { buckets: ['one-bucket', 'two-bucket'] },
    proxy: { allow: ['www.example.com'], presets: ['openshift'] },
    kerberos: { realm: 'CORP.EXAMPLE.COM', kdc: 'dc.corp.example.com' },
    cluster: { api: 'https://api.example.com:6443', viaProxy: true },
    puppet: { server: 'master.own.dev.lab.internal' },
    tenants: {
      own: { slot: 1, internalPorts: [5432], nodes: { master: { puppet: false }, db: {} } },
      both: {
        slot: 2,
        jumphosts: [hop('203.0.113.10'), {}, hop('203.0.113.11')],
        nodes: { old: node('old.example.com'), win: { os: 'windows', address: 'win.corp.example.com' } },
      },
      ad: {
        slot: 3,
        domainJoin: {
          domain: 'corp.example.com',
          controllers: ['172.16.0.5', '172.16.0.6'],
          user: 'joiner',
          password: { variable: 'P' },
        },
        nodes: { win: { os: 'windows' }, web: {}, old: node('203.0.113.12') },
      },
      theirs: { slot: 4, jumphosts: [hop('203.0.113.20')], nodes: { old: node('192.168.0.1') } },
    },
  },
  awkward: {
    tenants: {
      end: { slot: 1, nodes: { graph: {}, end: {}, subgraph: {}, style: {}, nodes: {} } },
      'a-b': { slot: 2, nodes: { c: {} } },
      a: { slot: 3, nodes: { 'b-c': {}, n1: {}, nodes: node('203.0.113.12') } },
      [long('t')]: { slot: 4, jumphosts: 3, nodes: { [long('n')]: {} } },
    },
    proxy: { allow: [`${[...'abcdefg'].map(long).join('.')}.com`] },
  },
  long: sized(4, 16, 2, SERVERS),
  'many hops': sized(20, 16, 2),
  'many tenants': sized(50, 3, 7, SERVERS),
  largest: {
    ...SERVERS,
    zones: 3,
    mirror: {},
    s3: { buckets: ['one-bucket'] },
    cluster: { egressFrom: ['203.0.113.7'] },
    tenants: { ...sized(50, 2, 4).tenants, ...sized(10, 16, 10).tenants },
  },
};

export const PLANS = Object.fromEntries(
  Object.entries(SETTINGS).map(([name, settings]) => [name, planOf(settings)]),
);

/** What verify finds when the login to one hop fails. */
export function findingsWithBroken(plan, broken) {
  const { chain, nodes, existingNodes } = plan.tenants[broken.split('/')[0]];
  const behind = [...chain.slice(chain.indexOf(broken) + 1), ...nodes, ...existingNodes];
  return [
    ...Object.keys(plan.groups).map((check) => ({ place: 'security groups', check, status: 'passed' })),
    { place: 'network', check: 'default routes', status: 'passed' },
    ...allHosts(plan).map(({ id }) => ({
      place: id,
      check: 'login',
      status: id === broken ? 'failed' : behind.includes(id) ? 'skipped' : 'passed',
    })),
  ];
}
