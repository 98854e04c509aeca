import { partition, uniq } from 'es-toolkit';
import type { z } from 'zod';
import { elasticIp } from './account';
import { organizationName } from './cluster';
import { domainJoinSection } from './domain-join';
import { type ExistingHop, type HopSection, hopSection, toExistingHop } from './existing';
import { byName, countOrList, integer, list, port, section, set, text } from './fields';
import { type Machine, toServiceMachine } from './machine';
import { nodeName, userName } from './names';
import {
  type ExistingNode,
  type Inherited,
  nodeSection,
  type NodeSettings,
  nodesOfEntry,
  toExistingNode,
  toNode,
} from './node';
import { provision, type ProvisionStep, toStep } from './provision';
import { allowlist } from './proxy';
import { publicKey } from './public-key';
import { rules } from './rules';
import { userChecks } from './user-checks';

export const MAX_SLOT = 50;
const MAX_HOPS = 16;

export const tenantSection = section({
  slot: integer(1, MAX_SLOT).describe("Fixes the tenant's addresses for life. No two tenants share one."),
  jumphosts: countOrList(hopSection, MAX_HOPS)
    .prefault(1)
    .describe('The chain: a count, or a list of hops from the outside in.'),
  allow: allowlist.describe("Domains that this tenant may reach on top of the lab's."),
  user: text(userName).prefault('ansible').describe("The tenant's account on its nodes."),
  authorizedKeys: set(text(publicKey))
    .prefault([])
    .describe("Further public keys for the jump account and the tenant's user."),
  internalPorts: list(port)
    .prefault([])
    .describe("TCP ports on which the tenant's nodes may reach each other."),
  elasticIp: elasticIp.describe('An Elastic IP of yours for the first hop, which outlives the lab.'),
  organization: organizationName.optional().describe("The tenant's organization in AWX."),
  domainJoin: domainJoinSection
    .optional()
    .describe("An Active Directory domain for the tenant's Windows nodes."),
  nodes: byName(nodeName, nodeSection).prefault({}).describe('The hosts behind the chain, by name.'),
  rules,
  provision,
  checks: userChecks,
});

export type TenantSection = z.output<typeof tenantSection>;
export type JumphostSettings = { readonly machine: Machine };

export interface TenantSettings extends Omit<TenantSection, 'jumphosts' | 'nodes' | 'provision'> {
  /** The chain from the outside in: existing hops, the lab's own from the public one on, and existing ones again. */
  readonly hopsBefore: readonly ExistingHop[];
  readonly jumphosts: readonly JumphostSettings[];
  readonly hopsAfter: readonly ExistingHop[];
  readonly nodes: Readonly<Record<string, NodeSettings>>;
  readonly existingNodes: Readonly<Record<string, ExistingNode>>;
  readonly provision: readonly ProvisionStep[];
}

export function hopsOf({ jumphosts }: TenantSection): readonly HopSection[] {
  return typeof jumphosts === 'number' ? Array.from({ length: jumphosts }, () => ({})) : jumphosts;
}

/** `zone` is what follows a node's name in its DNS name. `folder` is as for `toStep`. */
export function toTenant(
  tenant: TenantSection,
  zone: string,
  lab: Inherited,
  folder: string,
): TenantSettings {
  const hops = hopsOf(tenant);
  const own = hops.filter(({ address }) => !address);
  const firstOwn = own[0] ? hops.indexOf(own[0]) : hops.length;
  const nodes = Object.entries(tenant.nodes).flatMap(([name, entry]) => nodesOfEntry(name, entry));
  const [existing, built] = partition(nodes, ([, node]) => Boolean(node.address));
  return {
    ...tenant,
    hopsBefore: hops.slice(0, firstOwn).map(toExistingHop),
    jumphosts: own.map((hop, index) => ({
      machine: toServiceMachine(hop, lab.defaults, index === 0 ? lab.entry : undefined),
    })),
    hopsAfter: hops
      .slice(firstOwn)
      .filter(({ address }) => address)
      .map(toExistingHop),
    allow: uniq(tenant.allow),
    internalPorts: uniq(tenant.internalPorts),
    provision: tenant.provision.map((step) => toStep(step, folder)),
    nodes: Object.fromEntries(built.map(([name, node]) => [name, toNode(node, `${name}.${zone}`, lab)])),
    existingNodes: Object.fromEntries(
      existing.map(([name, node]) => [name, toExistingNode(node, tenant.user)]),
    ),
  };
}

/** The slots that are not taken, lowest first. */
export function freeSlots(taken: readonly number[]): number[] {
  return Array.from({ length: MAX_SLOT }, (_, index) => index + 1).filter((slot) => !taken.includes(slot));
}

export function slotMend(free: number | undefined): string {
  return free === undefined
    ? `All ${MAX_SLOT} slots are taken: move the tenant to another lab.`
    : `Write "slot: ${free}", the lowest free one.`;
}
