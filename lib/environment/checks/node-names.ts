/** Checks that each name of a node or a group means one thing, and that rules, steps and checks use names that exist. */
import { omit } from 'es-toolkit';
import { suggest } from '../../base/suggest';
import { INVENTORY_NAMES, tenantGroup } from '../../model/plan/names';
import { nodeName } from '../../model/settings/schema/names';
import { nodesOfEntry } from '../../model/settings/schema/node';
import type { TenantSection } from '../../model/settings/schema/tenant';
import { namesIn, selectNodes } from '../../model/settings/selection';
import type { TenantSettings } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

export function* checkNodeNames({ file, environment, isIntact }: UnderCheck): Iterable<Problem> {
  const tenantGroups = Object.keys(file.tenants).map(tenantGroup);
  for (const [name, settings] of Object.entries(environment.tenants)) {
    const [path, tenant] = [['tenants', name], file.tenants[name]];
    if (!tenant) continue;
    yield* checkCounts(tenant, [...path, 'nodes']);
    yield* checkGroups(tenant, settings, tenantGroups, [...path, 'nodes']);
    // A faulty node is gone, and with it the names that it had.
    if (!isIntact(...path, 'nodes')) continue;
    for (const [at, names] of usesIn(tenant))
      if (isIntact(...path, ...at.slice(0, at[0] === 'checks' ? 2 : 1)))
        yield* checkUse(settings, names, [...path, ...at]);
  }
}

function* checkCounts({ nodes }: TenantSection, path: KeyPath): Iterable<Problem> {
  const owners = new Map(Object.keys(nodes).map((name) => [name, name]));
  for (const [entry, node] of Object.entries(nodes)) {
    if (node.count === undefined) continue;
    const names = nodesOfEntry(entry, node).map(([name]) => name);
    const taken = names.find((name) => owners.has(name));
    const at = [...path, entry, 'count'];
    if (taken !== undefined) {
      yield {
        path: at,
        message: `This makes a node ${taken}, and the entry ${owners.get(taken)} has that name too.`,
        mend: 'Remove or rename one of the two entries.',
      };
    } else if (typeof nodeName(entry) === 'string' && typeof nodeName(`${entry}1`) !== 'string') {
      yield {
        path: at,
        message: `This makes a node ${entry}1, and that name belongs to a jumphost.`,
        mend: 'Give the entry another name.',
      };
    }
    if (node.kerberosName !== undefined) {
      yield {
        path: [...path, entry, 'kerberosName'],
        message: 'The nodes of a count cannot share one name in Kerberos.',
        mend: 'Remove this key, or write each node by itself.',
      };
    }
    for (const name of names) if (!owners.has(name)) owners.set(name, entry);
  }
}

function* checkGroups(
  tenant: TenantSection,
  { nodes, existingNodes }: TenantSettings,
  tenantGroups: readonly string[],
  path: KeyPath,
): Iterable<Problem> {
  const all = { ...nodes, ...existingNodes };
  for (const [entry, { count, groups = [] }] of Object.entries(tenant.nodes)) {
    const uses = groups.map((group, index) => ({ group, at: [...path, entry, 'groups', index] }));
    if (count !== undefined) uses.push({ group: entry, at: [...path, entry, 'count'] });
    for (const { group, at } of uses) {
      const mend = at.at(-1) === 'count' ? 'Give the entry another name.' : 'Give the group another name.';
      if (INVENTORY_NAMES.includes(group) || tenantGroups.includes(group)) {
        const whose = tenantGroups.includes(group) ? "for that tenant's nodes" : 'of their own';
        yield { path: at, message: `Inventories have a name ${group} ${whose}.`, mend };
      } else if (Object.hasOwn(all, group) && group !== entry) {
        yield {
          path: at,
          message: `A node is named ${group} too, so that name would mean two things.`,
          mend,
        };
      }
    }
  }
}

function usesIn({ rules, provision, checks }: TenantSection): [KeyPath, readonly string[]][] {
  return [
    ...rules.flatMap((rule, index) =>
      (['from', 'to'] as const).map((end): [KeyPath, readonly string[]] => [
        ['rules', index, end],
        rule[end],
      ]),
    ),
    ...provision.map(({ hosts }, index): [KeyPath, readonly string[]] => [
      ['provision', index, 'hosts'],
      hosts,
    ]),
    ...Object.entries(checks).map(([name, { hosts }]): [KeyPath, readonly string[]] => [
      ['checks', name, 'hosts'],
      hosts,
    ]),
  ];
}

function* checkUse(
  { nodes, existingNodes }: TenantSettings,
  names: readonly string[],
  path: KeyPath,
): Iterable<Problem> {
  for (const [index, name] of names.entries()) {
    const at = [...path, index];
    const isShadowed = INVENTORY_NAMES.includes(name) && Object.hasOwn(nodes, name);
    if (isShadowed && selectNodes(omit(nodes, [name]), [name]).length > 0) {
      yield {
        path: at,
        message: `The name ${name} means two things here: a node, and the group of ${name} nodes.`,
        mend: 'Give the nodes that you mean a group of your own, and name that here.',
      };
    }
    if (selectNodes(nodes, [name]).length > 0) continue;
    if (selectNodes(existingNodes, [name]).length > 0) {
      yield {
        path: at,
        message:
          'This names only existing nodes. Rules, steps and checks are for the nodes that the lab builds.',
        mend: 'Name another node, or run your code on it yourself with "hoplab inventory".',
      };
    } else if (Object.keys(nodes).length === 0) {
      yield { path: at, message: 'The lab builds no node for this tenant.', mend: 'Add one under nodes.' };
    } else {
      yield {
        path: at,
        message: 'The tenant has no such node or group.',
        mend: suggest(name, namesIn(nodes)),
      };
    }
  }
}
