/** What a stored Manifest must look like, so that a damaged one is refused before a command trips over it. */
import { isObject } from '../../base/records';
import { keyIds, tenantKeyIds } from '../../model/plan/names';
import { type Manifest, MANIFEST_VERSION } from '../../model/stored/manifest';
import {
  boolean,
  either,
  fields,
  firstFault,
  listOf,
  mapOf,
  number,
  oneOf,
  optional,
  type Shape,
  text,
} from './shape';

const texts = listOf(text);
const maybeText = optional(text);
const section = optional(fields({}));
const source = either(fields({ file: text }), fields({ variable: text }));
const server = fields({ host: text, port: number, via: maybeText });
const party = either(...['group', 'cidr', 'domain', 'service'].map((key) => fields({ [key]: text })));
const anyHost = { id: text, role: text, os: oneOf('linux', 'windows'), fqdn: text, via: maybeText };

export const puppetAccess = fields({
  server,
  puppetdb: optional(server),
  ca: source,
  cert: source,
  key: source,
});
export const octopusAccess = fields({ url: text, server, apiKey: source, ca: optional(source) });
export const awxAccess = fields({ url: text, token: source, ca: optional(source) });

const plan = fields({
  lab: text,
  id: maybeText,
  region: text,
  account: maybeText,
  role: maybeText,
  state: optional(fields({ bucket: text, prefix: text, region: text })),
  protected: boolean,
  admitRunner: boolean,
  cidr: text,
  dnsZone: text,
  zones: either(number, texts),
  tags: mapOf(text),
  operatorKeys: texts,
  s3Buckets: texts,
  egress: text,
  entry: text,
  proxy: optional(
    fields({ address: text, port: number, auth: boolean, allow: texts, connectPorts: listOf(number) }),
  ),
  registry: section,
  company: section,
  openshift: optional(fields({ subnets: mapOf(text) })),
  puppet: optional(fields({ access: puppetAccess })),
  octopus: optional(fields({ access: octopusAccess, polling: server })),
  kerberos: optional(fields({ realm: text, kdc: server })),
  cluster: optional(fields({ tunnel: fields({}), pullSecrets: listOf(source) })),
  awx: optional(fields({ url: text, token: source, organizations: mapOf(text) })),
  subnets: mapOf(fields({ id: text, cidr: text, zone: number, table: text })),
  groups: mapOf(fields({ id: text, cidr: text })),
  endpoints: mapOf(fields({ id: text, address: text, group: text })),
  hosts: mapOf(
    fields({
      ...anyHost,
      tenant: maybeText,
      group: text,
      subnet: text,
      address: maybeText,
      sshPort: number,
      image: fields({}),
      packages: texts,
      bootCommands: texts,
      puppet: section,
      octopus: section,
    }),
  ),
  existing: mapOf(fields({ ...anyHost, tenant: text })),
  tenants: mapOf(
    fields({
      name: text,
      slot: number,
      cidr: text,
      namespace: maybeText,
      chain: texts,
      hops: texts,
      nodes: texts,
      existingNodes: texts,
      user: text,
      authorizedKeys: texts,
      allow: texts,
    }),
  ),
  paths: listOf(fields({ from: party, to: party, port: number, purpose: text })),
});

const manifest = fields({
  version: oneOf(MANIFEST_VERSION),
  plan,
  accountId: text,
  vpcId: text,
  ipv6Cidr: text,
  egressVpcId: text,
  subnets: mapOf(fields({ id: text, zone: text })),
  endpointNames: mapOf(text),
  registry: optional(fields({ ca: text, certificate: text })),
  s3PrefixListId: text,
  runnersGroupId: text,
  groupIds: mapOf(text),
  instances: mapOf(fields({ id: text, address: text, publicAddress: maybeText, ipv6Address: maybeText })),
  publicKeys: mapOf(text),
});

/** A later release's manifest passes, so that `labFromState` can advise an upgrade. */
export const manifestShape: Shape = (value, path) => {
  if (isObject(value) && typeof value.version === 'number' && value.version > MANIFEST_VERSION)
    return undefined;
  return manifest(value, path) ?? missingEntry(value as Manifest, path);
};

/** Finds an id that one part of the Manifest names and another part lacks. */
function missingEntry(
  { plan, instances, subnets, groupIds, publicKeys }: Manifest,
  path: string,
): string | undefined {
  const [hosts, tenants] = [Object.values(plan.hosts), Object.values(plan.tenants)];
  const allHosts = [...hosts, ...Object.values(plan.existing)];
  const references: [name: string, record: object, ids: (string | undefined)[]][] = [
    ['instances', instances, Object.keys(plan.hosts)],
    ['subnets', subnets, Object.keys(plan.subnets)],
    ['groupIds', groupIds, Object.keys(plan.groups)],
    ['publicKeys', publicKeys, keyIdsOf(plan)],
    ['plan.subnets', plan.subnets, hosts.map(({ subnet }) => subnet)],
    ['plan.groups', plan.groups, hosts.map(({ group }) => group)],
    [
      'plan.tenants',
      plan.tenants,
      [
        ...allHosts.map(({ role, tenant }) => tenant ?? (role === 'hop' || role === 'node' ? '' : undefined)),
        ...tenants.map(({ name }) => name),
      ],
    ],
    [
      'plan.hosts',
      { ...plan.hosts, ...plan.existing },
      [
        ...allHosts.flatMap(({ id, via }) => [id, via]),
        ...tenants.flatMap((tenant) => [
          ...tenant.chain,
          ...tenant.hops,
          ...tenant.nodes,
          ...tenant.existingNodes,
        ]),
      ],
    ],
  ];
  return firstFault(references, ([name, record, ids]) =>
    firstFault(ids, (id) =>
      typeof id !== 'string' || Object.hasOwn(record, id) ? undefined : `${path}.${name}.${id}`,
    ),
  );
}

function keyIdsOf({ tenants, hosts }: Manifest['plan']): string[] {
  return [
    keyIds.operator,
    ...Object.keys(tenants).flatMap(tenantKeyIds),
    ...Object.keys(hosts).flatMap((host) => [keyIds.host(host), keyIds.firstBoot(host)]),
  ];
}
