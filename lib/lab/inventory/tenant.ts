import { uniq } from 'es-toolkit';
import { groupBy } from '../../base/lists';
import { get } from '../../base/records';
import { caFileOf } from '../../hosts/job-pod/files';
import { systemOf } from '../../hosts/systems';
import { type AnyHost, isExisting, nodesOf } from '../../model/plan/hosts';
import { hostNames } from '../../model/plan/names';
import type { Plan, Tenant } from '../../model/plan/types';
import { variablesIn } from '../../model/plan/user-code';
import { factsOf, OS_NAMES, type OsFacts } from '../../model/settings/systems';
import type { Inventory, Variables } from '../../model/stored/inventory';
import { untemplated } from './jinja';
import { caVariables, proxyVariables } from './winrm';

/** `web1.org1`, which is unique in a lab. */
export const inventoryName = (host: AnyHost): string => hostNames(host)[1];

/** A tenant's nodes as a job sees them, in their groups. It holds no secret. */
export function tenantInventory(plan: Plan, name: string, socksPort: number | undefined): Inventory {
  const tenant = get(plan.tenants, name);
  const nodes = nodesOf(plan, tenant);
  const inPod = (node: AnyHost): Variables => ({
    ...nodeVariables(plan, tenant, node),
    ...(isExisting(node) && node.ca && caVariables(`/hoplab/files/${caFileOf(node.fqdn)}`)),
  });
  return {
    hosts: Object.fromEntries(nodes.map((node) => [inventoryName(node), inPod(node)])),
    groups: nodeGroups(plan, nodes, {
      ssh: {},
      winrm: socksPort === undefined ? {} : proxyVariables(socksPort),
    }),
  };
}

/** The user's groups, and one for each system that has members. `variables` are those of the place where Ansible runs. */
export function nodeGroups(
  plan: Plan,
  nodes: readonly AnyHost[],
  variables: Readonly<Record<OsFacts['connection'], Variables>>,
): Inventory['groups'] {
  const members = groupBy(nodes, ({ os }) => os);
  const own = uniq(nodes.flatMap(({ groups = [] }) => groups)).map((name) => [
    name,
    { hosts: nodes.filter(({ groups }) => groups?.includes(name)).map(inventoryName), vars: {} },
  ]);
  return Object.fromEntries([
    ...OS_NAMES.flatMap((os) => {
      const vars = { ...systemOf({ os }).groupVariables(plan), ...variables[factsOf({ os }).connection] };
      const hosts = members.get(os)?.map(inventoryName);
      return hosts ? [[os, { hosts, vars }]] : [];
    }),
    ...own,
  ]) as Inventory['groups'];
}

/** `ansible_host` is literal: under delegate_to, a template would name the host that delegates. */
export function nodeVariables(plan: Plan, tenant: Tenant, node: AnyHost): Variables {
  return {
    ...untemplated(variablesIn(node)),
    ...(isExisting(node) && { ansible_user: node.user }),
    ...systemOf(node).hostVariables(plan, tenant, node),
  };
}
