/** The hosts that belong to no tenant. The operator dials each of them directly. */
import { uniq } from 'es-toolkit';
import type { Environment, Machine } from '../settings/types';
import {
  addressAt,
  EGRESS_VPC,
  endpointRange,
  entrySubnet,
  exitSubnet,
  IPV6_INDEX,
  sharedAddress,
} from './addresses';
import { egressPaths, entryPaths, hasProxy, INTERNET } from './layout';
import {
  dnsZoneOf,
  EGRESS_SUBNET,
  entrySubnetId,
  EXIT_SUBNET,
  MIRROR,
  PROXY,
  qualifiedName,
  REGISTRY,
} from './names';
import { connect, hostBasics, type Part } from './part';
import { HTTP_PORT, HTTPS_PORT, PROXY_PORT, REGISTRY_PORT } from './ports';
import { labDomains } from './presets';
import { clusterPaths, runnerPorts, servicePortsOf } from './services';
import type { Host, Path, ProxyPlan, RegistryPlan, Subnet } from './types';

type SharedRole = Exclude<Host['role'], 'hop' | 'node'>;

/** What ordinary playbooks, `synchronize` included, expect to find on a node. */
export function withAnsiblePackages({ egress }: Environment, packages: readonly string[]): string[] {
  return egress === 'disconnected' ? [] : uniq(['python3', 'rsync', ...packages]);
}

export function proxyPlan(environment: Environment): ProxyPlan | undefined {
  if (!hasProxy(environment)) return undefined;
  const { cidr, egress, proxy } = environment;
  const servicePorts = servicePortsOf(environment);
  return {
    address:
      egress === 'privatelink'
        ? addressAt(endpointRange(cidr, 0), 0)
        : sharedAddress(placeOf(environment, true).cidr, PROXY),
    port: PROXY_PORT,
    ...(Object.keys(servicePorts).length > 0 && { servicePorts }),
    auth: proxy.auth,
    allow: labDomains(environment),
    connectPorts: proxy.connectPorts,
    exit: proxy.exit,
    ...(proxy.container !== undefined && { container: proxy.container }),
  };
}

export function proxyPart(environment: Environment): Part {
  if (!hasProxy(environment)) return {};
  const { machine, container, connectPorts, exit, elasticIp } = environment.proxy;
  const ports = [HTTP_PORT, HTTPS_PORT, ...connectPorts, ...runnerPorts(environment)];
  const inCompany = exit === 'ipv6' ? uniq(Object.values(environment.company?.servers ?? {}).flat()) : [];
  return sharedHost(environment, PROXY, machine, {
    leaves: true,
    own: {
      ...(container === undefined ? { packages: ['squid'] } : { coreOs: true }),
      ...(elasticIp && { elasticIp }),
    },
    paths: [
      ...connect({ group: PROXY }, { cidr: INTERNET[exit] }, ports, 'web'),
      ...inCompany.flatMap((cidr) => connect({ group: PROXY }, { cidr }, ports, 'web')),
      ...clusterPaths(environment),
    ],
  });
}

export function mirrorPart(environment: Environment): Part {
  const { mirror } = environment;
  if (!mirror) return {};
  return sharedHost(environment, MIRROR, mirror.machine, {
    own: { packages: withAnsiblePackages(environment, mirror.packages) },
    paths: egressPaths(environment, { group: MIRROR }),
  });
}

export function registryPlan(environment: Environment): RegistryPlan | undefined {
  const { registry } = environment;
  if (!registry || 'server' in registry) return registry;
  return {
    server: { host: qualifiedName(REGISTRY, dnsZoneOf(environment)), port: REGISTRY_PORT },
    images: registry.images,
    ...(registry.pullSecret && { pullSecret: registry.pullSecret }),
  };
}

export function registryPart(environment: Environment): Part {
  const { registry } = environment;
  if (!registry || 'server' in registry) return {};
  return sharedHost(environment, REGISTRY, registry.machine, { leaves: true, paths: webPaths(REGISTRY) });
}

export function webPaths(group: string): Path[] {
  return connect({ group }, { cidr: INTERNET.ipv4 }, [HTTP_PORT, HTTPS_PORT], 'web');
}

interface SharedHostOptions {
  /** Whether it reaches the internet by itself. */
  readonly leaves?: boolean;
  readonly own?: Partial<Host>;
  readonly paths: readonly Path[];
}

export function sharedHost(
  environment: Environment,
  role: SharedRole,
  machine: Machine,
  { leaves = false, own, paths }: SharedHostOptions,
): Part {
  const subnet = placeOf(environment, leaves);
  const address = sharedAddress(subnet.cidr, role);
  // In a VPC of its own, the proxy finds Session Manager on the internet.
  const isApart = subnet.id === EGRESS_SUBNET;
  return {
    subnets: subnet.id === EXIT_SUBNET ? [exitSubnetOf(environment)] : [],
    groups: [{ id: role, cidr: `${address}/32`, ...(isApart && { inEgressVpc: true }) }],
    hosts: [
      { ...hostBasics(environment, role, machine), role, group: role, subnet: subnet.id, address, ...own },
    ],
    paths: [...(isApart ? [] : entryPaths(environment, environment.allowFrom, { group: role })), ...paths],
  };
}

/** Public addresses are given by subnet, so a host that leaves otherwise than the first hops are entered has its own. */
function placeOf({ cidr, egress, entry, proxy }: Environment, leaves: boolean): Pick<Subnet, 'id' | 'cidr'> {
  if (leaves && egress === 'privatelink') return { id: EGRESS_SUBNET, cidr: EGRESS_VPC };
  if (leaves && (entry !== 'ipv4' || proxy.exit !== 'ipv4'))
    return { id: EXIT_SUBNET, cidr: exitSubnet(cidr) };
  return { id: entrySubnetId(0), cidr: entrySubnet(cidr, 0) };
}

function exitSubnetOf({ cidr, entry, proxy }: Environment): Subnet {
  const families = [entry, proxy.exit];
  return {
    id: EXIT_SUBNET,
    cidr: exitSubnet(cidr),
    zone: 0,
    table: 'public',
    publicIpv4: families.includes('ipv4'),
    ...(families.includes('ipv6') && { ipv6Index: IPV6_INDEX.exit }),
  };
}
