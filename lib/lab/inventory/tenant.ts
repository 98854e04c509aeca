import { get } from '../../base/records';
import { caFileOf } from '../../hosts/job-pod/files';
import { type AnyHost, isExisting, nodesOf } from '../../model/plan/hosts';
import { hostNames } from '../../model/plan/names';
import type { Plan, Tenant } from '../../model/plan/types';
import type { Inventory, Variables } from '../../model/stored/inventory';
import { caVariables, proxyVariables, windowsGroupVariables, windowsHostVariables } from './windows';

/** `web1.org1`, which is unique in a lab. */
export const inventoryName = (host: AnyHost): string => hostNames(host)[1];

/** A tenant's nodes as a job sees them, in the groups `linux` and `windows`. It holds no secret. */
export function tenantInventory(plan: Plan, name: string, socksPort: number | undefined): Inventory {
  const tenant = get(plan.tenants, name);
  const nodes = nodesOf(plan, tenant);
  const inPod = (node: AnyHost): Variables => ({
    ...nodeVariables(plan, tenant, node),
    ...(isExisting(node) && node.ca && caVariables(`/hoplab/files/${caFileOf(node.fqdn)}`)),
  });
  return {
    hosts: Object.fromEntries(nodes.map((node) => [inventoryName(node), inPod(node)])),
    groups: systemGroups(nodes, {
      linux: {},
      windows: { ...windowsGroupVariables(plan), ...(socksPort !== undefined && proxyVariables(socksPort)) },
    }),
  };
}

/** `linux` and `windows`, where they have members. */
export function systemGroups(
  nodes: readonly AnyHost[],
  variables: Readonly<Record<AnyHost['os'], Variables>>,
): Inventory['groups'] {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([os, vars]) => {
      const hosts = nodes.filter((node) => node.os === os).map(inventoryName);
      return hosts.length > 0 ? [[os, { hosts, vars }]] : [];
    }),
  );
}

/** `ansible_host` is literal: under delegate_to, a template would name the host that delegates. */
export function nodeVariables(plan: Plan, tenant: Tenant, node: AnyHost): Variables {
  return {
    ...(isExisting(node) && { ansible_user: node.user }),
    ...(node.os === 'windows'
      ? windowsHostVariables(plan, tenant, node)
      : { ansible_host: node.fqdn, ansible_port: isExisting(node) ? node.port : node.sshPort }),
  };
}
