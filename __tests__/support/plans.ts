import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { mapValues } from 'es-toolkit';
import { parse, stringify } from 'yaml';
import { parseEnvironment } from '../../lib/environment';
import { buildPlan } from '../../lib/model/plan';
import { proxyUsersOf, registryUsersOf } from '../../lib/model/plan/clients';
import { keyIds } from '../../lib/model/plan/names';

const EXAMPLES = join(__dirname, '..', '..', 'environments');

export const EXAMPLE = {
  region: 'us-east-1',
  allowFrom: ['198.51.100.0/24'],
  proxy: { allow: ['.quay.io', 'example.com'] },
  cluster: {},
  tenants: {
    org1: { slot: 1, jumphosts: 5, nodes: { web1: { sshPort: 2222 } } },
    org2: { slot: 2, jumphosts: 1, nodes: { db1: {} } },
  },
};

export const SERVERS = {
  awx: { url: 'https://awx.example.com' },
  puppet: { server: 'puppet.example.com' },
  octopus: { url: 'https://octopus.example.com', environments: ['Development'], roles: ['lab'] },
};

/** The example lab with some top-level keys replaced. */
export const yamlOf = (settings = {}) =>
  stringify({ ...EXAMPLE, ...settings }, { aliasDuplicateObjects: false });
export const planOf = (settings = {}, name = 'dev') => buildPlan(parseEnvironment(name, yamlOf(settings)));

/** A deployed lab with made-up ids and keys, for logic that never connects. */
export function labOf(settings = {}) {
  const plan = planOf(settings);
  const hosts = Object.keys(plan.hosts);
  const keys = [
    keyIds.operator,
    ...Object.keys(plan.tenants).flatMap((tenant) => [keyIds.jump(tenant), keyIds.machine(tenant)]),
    ...hosts.flatMap((host) => [keyIds.host(host), keyIds.firstBoot(host)]),
  ];
  const passwords = (users, prefix) => Object.fromEntries(users.map((user) => [user, prefix + user]));
  return {
    manifest: {
      version: 1,
      plan,
      accountId: '123456789012',
      vpcId: 'vpc-1',
      ipv6Cidr: Object.values(plan.subnets).some((subnet) => 'ipv6Index' in subnet) ? '2001:db8:1::/56' : '',
      egressVpcId: plan.egress === 'privatelink' ? 'vpc-2' : '',
      subnets: mapValues(plan.subnets, ({ zone }, id) => ({
        id: `subnet-${String(Object.keys(plan.subnets).indexOf(id)).padStart(17, '0')}`,
        zone: `${plan.region}${'abc'[zone]}`,
      })),
      endpointNames: mapValues(plan.endpoints, ({ id }) => `vpce-1.${id}.${plan.region}.vpce.amazonaws.com`),
      ...(plan.hosts.registry && { registry: { ca: 'registry ca', certificate: 'registry certificate' } }),
      runnersGroupId: plan.admitRunner ? 'sg-runners' : '',
      s3PrefixListId: 'pl-1',
      groupIds: mapValues(plan.groups, ({ id }) => `sg-${id}`),
      instances: mapValues(plan.hosts, ({ id, address, subnet }) => ({
        id: `i-${id}`,
        imageId: 'ami-1',
        address: address ?? `10.0.255.${hosts.indexOf(id)}`,
        publicAddress: plan.subnets[subnet].publicIpv4 ? `203.0.113.${hosts.indexOf(id) + 1}` : '',
        ipv6Address: 'ipv6Index' in plan.subnets[subnet] ? `2001:db8:1::${hosts.indexOf(id) + 1}` : '',
      })),
      publicKeys: Object.fromEntries(keys.map((id) => [id, `ssh-ed25519 public:${id}`])),
    },
    secrets: {
      privateKeys: Object.fromEntries(keys.map((id) => [id, `private:${id}`])),
      adminPasswords: mapValues(plan.tenants, ({ name }) => `admin${name}`),
      proxyPasswords: passwords(proxyUsersOf(plan), 'password'),
      registryPasswords: passwords(registryUsersOf(plan), 'pull'),
    },
  };
}

/** The examples of the layouts, as settings that replace all of `EXAMPLE`'s. */
export const LAYOUTS = Object.fromEntries(
  readdirSync(EXAMPLES)
    .filter((file) => file.endsWith('.yaml') && !['lab.yaml', 'shop.yaml'].includes(file))
    .map((file) => [
      basename(file, '.yaml'),
      { ...mapValues(EXAMPLE, () => undefined), ...parse(readFileSync(join(EXAMPLES, file), 'utf8')) },
    ]),
);
