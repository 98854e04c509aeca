import type { Environment, Machine, MirrorSettings, TenantSettings } from '../environment/types';
import { keyBy, sortedEntries, unique } from '../records';
import { hopAddress, mirrorAddress, proxyAddress, publicSubnet, tenantRanges } from './addresses';
import { chainLength, existingHosts } from './existing';
import { imageOf } from './images';
import {
  dnsZoneOf,
  hopId,
  MIRROR,
  namespaceName,
  nodeId,
  nodesGroupId,
  PROXY,
  publicSubnetId,
  qualifiedName,
} from './names';
import { mirrorPaths, PROXY_PORT, proxyPaths, SSH_PORT, tenantPaths } from './paths';
import { awxPlan, downloadDomains, octopusPlan, puppetPlan } from './services';
import type { ExistingHost, Group, Host, Path, Plan, Subnet, Tenant } from './types';

interface Part {
  readonly subnets: readonly Subnet[];
  readonly groups: readonly Group[];
  readonly hosts: readonly Host[];
  readonly paths: readonly Path[];
}

/** Decides every name, address and permitted path. A tenant's part depends on no other tenant. */
export function buildPlan(environment: Environment): Plan {
  const tenants = sortedEntries(environment.tenants).map(([name, settings]) =>
    tenantPart(environment, name, settings),
  );
  const parts = [
    sharedPart(environment),
    ...(environment.mirror ? [mirrorPart(environment, environment.mirror)] : []),
    ...tenants,
  ];
  const collect = <T extends { id: string }>(pick: (part: Part) => readonly T[]): Record<string, T> =>
    keyBy(parts.flatMap(pick), (item) => item.id);

  return {
    lab: environment.name,
    region: environment.region,
    cidr: environment.cidr,
    dnsZone: dnsZoneOf(environment),
    zones: environment.zones,
    tags: environment.tags,
    operatorKeys: environment.operatorKeys,
    s3Buckets: environment.s3.buckets,
    proxy: {
      address: proxyAddress(environment.cidr),
      port: PROXY_PORT,
      auth: environment.proxy.auth,
      allow: environment.proxy.allow,
      connectPorts: environment.proxy.connectPorts,
    },
    puppet: puppetPlan(environment),
    octopus: octopusPlan(environment),
    kerberos: environment.kerberos,
    cluster: environment.cluster,
    awx: awxPlan(environment),
    windowsConnection: environment.windowsConnection,
    subnets: collect((part) => part.subnets),
    groups: collect((part) => part.groups),
    hosts: collect((part) => part.hosts),
    existing: keyBy(
      tenants.flatMap(({ existing }) => existing),
      (host) => host.id,
    ),
    tenants: Object.fromEntries(tenants.map(({ tenant }) => [tenant.name, tenant])),
    paths: parts.flatMap((part) => part.paths),
  };
}

function sharedPart(environment: Environment): Part {
  const address = proxyAddress(environment.cidr);
  return {
    subnets: Array.from({ length: zoneCount(environment) }, (_, zone) => ({
      id: publicSubnetId(zone),
      cidr: publicSubnet(environment.cidr, zone),
      zone,
      public: true,
    })),
    groups: [{ id: PROXY, cidr: `${address}/32` }],
    hosts: [
      {
        ...hostBasics(environment, PROXY, environment.proxy.machine),
        role: 'proxy',
        group: PROXY,
        subnet: publicSubnetId(0),
        address,
        packages: ['squid'],
      },
    ],
    paths: proxyPaths(environment),
  };
}

function mirrorPart(environment: Environment, { machine, packages }: MirrorSettings): Part {
  const address = mirrorAddress(environment.cidr);
  return {
    subnets: [],
    groups: [{ id: MIRROR, cidr: `${address}/32` }],
    hosts: [
      {
        ...hostBasics(environment, MIRROR, machine),
        role: 'mirror',
        group: MIRROR,
        subnet: publicSubnetId(0),
        address,
        packages: unique([...ANSIBLE_PACKAGES, ...packages]),
      },
    ],
    paths: mirrorPaths(environment),
  };
}

function tenantPart(
  environment: Environment,
  name: string,
  settings: TenantSettings,
): Part & { readonly tenant: Tenant; readonly existing: readonly ExistingHost[] } {
  // A tenant lives in one zone, so that its chain pays for no traffic between zones.
  const zone = (settings.slot - 1) % zoneCount(environment);
  const ranges = tenantRanges(environment.cidr, settings.slot);
  const hopSubnet = { id: `${name}/hops`, cidr: ranges.hops, zone, public: false, tenant: name };
  const nodeSubnet = { id: `${name}/nodes`, cidr: ranges.nodes, zone, public: false, tenant: name };

  const before = settings.hopsBefore.length;
  const hops = settings.jumphosts.map(({ machine }, index): Host => {
    const id = hopId(name, before + index + 1);
    return {
      ...hostBasics(environment, id, machine),
      role: 'hop',
      tenant: name,
      group: id,
      address: hopAddress(environment.cidr, settings.slot, zone, index + 1),
      ...(index === 0
        ? { subnet: publicSubnetId(zone) }
        : { subnet: hopSubnet.id, via: hopId(name, before + index) }),
    };
  });
  const nodes = sortedEntries(settings.nodes).map(
    ([node, { machine, packages, kerberosName, ...own }]): Host => ({
      ...hostBasics(environment, nodeId(name, node), machine),
      role: 'node',
      tenant: name,
      group: nodesGroupId(name),
      subnet: nodeSubnet.id,
      via: hopId(name, before + hops.length),
      ...own,
      packages: own.os === 'linux' ? unique([...ANSIBLE_PACKAGES, ...packages]) : [],
      ...(environment.kerberos &&
        settings.domainJoin &&
        own.os === 'windows' && {
          kerberosName: kerberosName ?? qualifiedName(nodeId(name, node), dnsZoneOf(environment)),
        }),
    }),
  );
  const existing = existingHosts(environment, name, settings);

  return {
    tenant: {
      name,
      slot: settings.slot,
      cidr: ranges.block,
      ...(environment.cluster && { namespace: namespaceName(environment.name, name) }),
      chain: Array.from({ length: chainLength(settings) }, (_, index) => hopId(name, index + 1)),
      hops: hops.map((hop) => hop.id),
      nodes: nodes.map((node) => node.id),
      existingNodes: existing.filter(({ role }) => role === 'node').map((node) => node.id),
      user: settings.user,
      authorizedKeys: settings.authorizedKeys,
      allow: unique([
        ...environment.proxy.allow,
        ...settings.allow,
        ...downloadDomains(environment, settings),
      ]),
      domainJoin: settings.domainJoin,
    },
    subnets: [hopSubnet, nodeSubnet],
    groups: [
      ...hops.map((hop) => ({ id: hop.id, cidr: `${hop.address}/32`, tenant: name })),
      { id: nodesGroupId(name), cidr: ranges.nodes, tenant: name },
    ],
    hosts: [...hops, ...nodes],
    existing,
    paths: tenantPaths(environment, name, settings),
  };
}

/** What ordinary playbooks, `synchronize` included, expect to find on a node. */
const ANSIBLE_PACKAGES = ['python3', 'rsync'];

function hostBasics(
  environment: Environment,
  id: string,
  machine: Machine,
): Omit<Host, 'role' | 'group' | 'subnet'> {
  return {
    id,
    fqdn: qualifiedName(id, dnsZoneOf(environment)),
    os: 'linux',
    sshPort: SSH_PORT,
    size: machine.size,
    diskGb: machine.diskGb,
    image: imageOf(machine),
    packages: [],
    bootCommands: [],
  };
}

export function zoneCount({ zones }: Pick<Plan, 'zones'>): number {
  return typeof zones === 'number' ? zones : zones.length;
}
