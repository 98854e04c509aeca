import { mapValues } from 'es-toolkit';
import { selectNodes } from '../settings/selection';
import type { TenantSettings } from '../settings/types';
import { nodeId } from './names';
import type { Tenant } from './types';

/** A tenant's steps and checks, with the ids of the nodes that their names stand for. They never meet an existing node. */
export function userCodeOf(
  tenant: string,
  { nodes, provision, checks }: TenantSettings,
): Pick<Tenant, 'provision' | 'checks'> {
  const withIds = <T extends { hosts: readonly string[] }>(item: T): T => ({
    ...item,
    hosts: selectNodes(nodes, item.hosts).map((name) => nodeId(tenant, name)),
  });
  return {
    ...(provision.length > 0 && { provision: provision.map(withIds) }),
    ...(Object.keys(checks).length > 0 && { checks: mapValues(checks, withIds) }),
  };
}
