/** Whom squid and the registry tell apart. */
import { uniq } from 'es-toolkit';
import { get } from '../../base/records';
import { INSTALLER, MIRROR, OPENSHIFT_CLIENT, SHARED_CLIENT } from './names';
import type { DialHost, SharedSetupPlan } from './needs';
import { groupOf } from './paths';
import type { Group, Tenant } from './types';

export interface ProxyClient {
  /** Also its user name. */
  readonly name: string;
  /** Short, because squid limits an ACL's name to 63 characters. */
  readonly acl: string;
  readonly sources: readonly string[];
  readonly allow: readonly string[];
}

export function clientOf({ role, tenant }: DialHost): string {
  return tenant ?? (role === 'installer' ? OPENSHIFT_CLIENT : SHARED_CLIENT);
}

export function proxyClients(plan: SharedSetupPlan): ProxyClient[] {
  const { openshift, proxy } = plan;
  const groups = plan.paths
    .flatMap(({ from, purpose }) => (purpose === 'proxy' && groupOf(from)) || [])
    .map((id) => get(plan.groups, id));
  const rangesOf = (isOwn: (group: Group) => boolean): string[] =>
    groups.filter(isOwn).map(({ cidr }) => cidr);
  const clients: ProxyClient[] = Object.values(plan.tenants).map((own) => ({
    name: own.name,
    acl: `slot${own.slot}`,
    sources: rangesOf(({ tenant }) => tenant === own.name),
    allow: domainsOf(plan, own),
  }));
  if (proxy && MIRROR in plan.groups) {
    const sources = rangesOf(({ id }) => id === MIRROR);
    clients.push({ name: SHARED_CLIENT, acl: 'shared', sources, allow: proxy.allow });
  }
  if (openshift) {
    const sources = [...rangesOf(({ id }) => id === INSTALLER), ...Object.values(openshift.subnets)];
    clients.push({ name: OPENSHIFT_CLIENT, acl: 'openshift', sources, allow: openshift.allow });
  }
  return clients;
}

/** The clients that squid asks for a password. Behind a load balancer, that is all it knows them by. */
export function proxyUsersOf({ proxy, egress, tenants, groups, openshift }: SharedSetupPlan): string[] {
  if (!proxy) return [];
  return [
    ...(proxy.auth ? Object.keys(tenants) : []),
    ...(egress === 'privatelink' && MIRROR in groups ? [SHARED_CLIENT] : []),
    ...(openshift ? [OPENSHIFT_CLIENT] : []),
  ];
}

export function registryUsersOf({ registry, tenants, openshift }: SharedSetupPlan): string[] {
  if (!registry || 'user' in registry) return [];
  return [...Object.keys(tenants), ...(openshift ? [OPENSHIFT_CLIENT] : [])];
}

/** The Plan holds the lab's domains once, and not in each tenant. */
export function domainsOf(
  { proxy }: Pick<SharedSetupPlan, 'proxy'>,
  tenant: Pick<Tenant, 'allow'>,
): string[] {
  return uniq([...(proxy?.allow ?? []), ...tenant.allow]);
}
