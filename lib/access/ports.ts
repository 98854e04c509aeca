import type { Tenant } from '../plan/types';

/** Where a tenant's tunnel listens on a workstation. By slot, so that an inventory stays right and tunnels run side by side. */
export function tenantPorts({ slot }: Tenant): { socks: number; kdc: number } {
  return { socks: 1233 + slot, kdc: 8800 + slot };
}
