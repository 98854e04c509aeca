/** What `entry` and `egress` mean for any one host. */
import { get } from '../../base/records';
import type { Egress, Entry, Environment } from '../settings/types';
import { GROUPS, PROXY, REGISTRY } from './names';
import { connect } from './part';
import { ruleGroupsOf } from './paths';
import { HTTP_PORT, HTTPS_PORT, PROXY_PORT, REGISTRY_PORT, SSH_PORT } from './ports';
import type { Host, Party, Path, Plan, ProxyPlan, Subnet } from './types';

export const INTERNET = { ipv4: '0.0.0.0/0', ipv6: '::/0' };

/** Takes over the rules for `allowFrom` when an entry host's own group has no room for them. */
export const ALLOW_FROM_GROUP = 'allow-from';

interface WayOut {
  readonly hasProxy: boolean;
  /** Whether squid stands in a VPC of its own, behind a load balancer that hides its clients' addresses. */
  readonly hasBalancer: boolean;
  /** Whether private hosts reach the internet by themselves, over IPv6. */
  readonly leavesByIpv6: boolean;
  /** Whether private hosts reach the internet at all. */
  readonly hasInternet: boolean;
}

interface WayIn {
  /** The kind of address at which the operator dials a first hop. Left out with Session Manager. */
  readonly entryFamily?: 4 | 6;
  readonly usesSessionManager: boolean;
}

const WAYS_OUT: Record<Egress, WayOut> = {
  proxy: { hasProxy: true, hasBalancer: false, leavesByIpv6: false, hasInternet: true },
  privatelink: { hasProxy: true, hasBalancer: true, leavesByIpv6: false, hasInternet: true },
  ipv6: { hasProxy: false, hasBalancer: false, leavesByIpv6: true, hasInternet: true },
  disconnected: { hasProxy: false, hasBalancer: false, leavesByIpv6: false, hasInternet: false },
};

const WAYS_IN: Record<Entry, WayIn> = {
  ipv4: { entryFamily: 4, usesSessionManager: false },
  ipv6: { entryFamily: 6, usesSessionManager: false },
  ssm: { usesSessionManager: true },
};

/** Code outside the Plan asks this, and never compares `egress` or `entry`, so a new layout is one more row here. */
export function layoutOf({ egress, entry }: Pick<Plan, 'egress' | 'entry'>): WayOut & WayIn {
  return { ...WAYS_OUT[egress], ...WAYS_IN[entry] };
}

export const hasProxy = ({ egress }: Pick<Plan, 'egress'>): boolean => WAYS_OUT[egress].hasProxy;

/** For code that runs only in a lab with a proxy. */
export function proxyOf<Proxy>({ proxy, lab }: { lab: string; proxy?: Proxy }): Proxy {
  if (!proxy) throw new Error(`${lab} has no proxy`);
  return proxy;
}

/** The port of squid by which nodes call a server. */
export function proxyPortFor(
  { port, servicePorts }: Pick<ProxyPlan, 'port' | 'servicePorts'>,
  purpose: Path['purpose'],
): number {
  return servicePorts?.[purpose] ?? port;
}

/** The security groups that a host is in. */
export function groupsOf({ admitRunner, groups }: Plan, { id, group, via }: Host): string[] {
  if (via !== undefined) return [group, ...ruleGroupsOf({ groups }, id)];
  return [
    group,
    ...(admitRunner ? [GROUPS.runners] : []),
    ...(groups[ALLOW_FROM_GROUP]?.admits ? [ALLOW_FROM_GROUP] : []),
  ];
}

export function hasIpv6({ subnets }: Plan): boolean {
  return Object.values(subnets).some(({ ipv6Index }) => ipv6Index !== undefined);
}

/** The default routes of a table. A private one has them only for IPv6, by a gateway that lets nothing in. */
export function defaultRoutes({ subnets, egress }: Plan, table: Subnet['table']): string[] {
  if (table === 'private' || table === 'cluster') return egress === 'ipv6' ? [INTERNET.ipv6] : [];
  const routed = Object.values(subnets).filter((subnet) => subnet.table === table);
  return [
    ...(routed.some(({ publicIpv4 }) => publicIpv4) ? [INTERNET.ipv4] : []),
    ...(routed.some(({ ipv6Index }) => ipv6Index !== undefined) ? [INTERNET.ipv6] : []),
  ];
}

export function hasPublicIpv4(plan: Plan, host: Host): boolean {
  return get(plan.subnets, host.subnet).publicIpv4;
}

/** The operator's way to a host with no hop before it. With Session Manager, the host calls out. */
export function entryPaths({ entry }: Environment, ranges: readonly string[], host: Party): Path[] {
  return entry === 'ssm'
    ? connect(host, { group: GROUPS.ssm }, [HTTPS_PORT], 'aws')
    : ofFamily(entry, ranges).flatMap((cidr) => connect({ cidr }, host, [SSH_PORT], 'ssh'));
}

/** One list may serve labs of either entry. */
export function ofFamily(entry: Entry, ranges: readonly string[]): string[] {
  return ranges.filter((range) => entry === (range.includes(':') ? 'ipv6' : 'ipv4'));
}

/** A private host's way to the web. */
export function egressPaths({ egress, proxy }: Environment, host: Party): Path[] {
  switch (egress) {
    case 'proxy':
      return connect(host, { group: PROXY }, [PROXY_PORT], 'proxy');
    case 'privatelink':
      return connect(host, { group: GROUPS.proxyEndpoint }, [PROXY_PORT], 'proxy');
    case 'ipv6':
      return connect(host, { cidr: INTERNET.ipv6 }, [HTTP_PORT, ...proxy.connectPorts], 'web');
    case 'disconnected':
      return [];
  }
}

export function registryPaths(environment: Environment, host: Party): Path[] {
  const { registry } = environment;
  if (!registry) return [];
  if (!('server' in registry)) return connect(host, { group: REGISTRY }, [REGISTRY_PORT], 'registry');
  return companyRanges(environment, registry.server.host).flatMap((cidr) =>
    connect(host, { cidr }, [registry.server.port], 'registry'),
  );
}

/** Where the company network has a server of this name. None for any other name. */
export function companyRanges({ company }: Pick<Plan, 'company'>, name: string): readonly string[] {
  return company && Object.hasOwn(company.servers, name) ? get(company.servers, name) : [];
}
