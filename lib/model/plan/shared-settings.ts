/** The Plan holds what nodes and tenants share once. These lay a node's or a tenant's own values over it. */
import { uniq } from 'es-toolkit';
import type { OctopusNode, PuppetNode } from '../settings/types';
import type { SharedSetupPlan } from './needs';
import type { OctopusPlan, PuppetPlan, Tenant } from './types';

export function factsOf({ factsJson = '{}' }: PuppetPlan, node: PuppetNode): Record<string, string> {
  return { ...(JSON.parse(factsJson) as Record<string, string>), ...node.facts };
}

export function octopusSettingsOf(
  lab: Pick<OctopusPlan, 'environments' | 'roles'> | undefined,
  node: OctopusNode,
): Required<OctopusNode> {
  return {
    mode: node.mode,
    environments: node.environments ?? lab?.environments ?? [],
    roles: node.roles ?? lab?.roles ?? [],
  };
}

export function domainsOf(
  { proxy }: Pick<SharedSetupPlan, 'proxy'>,
  tenant: Pick<Tenant, 'allow'>,
): string[] {
  return uniq([...(proxy?.allow ?? []), ...tenant.allow]);
}
