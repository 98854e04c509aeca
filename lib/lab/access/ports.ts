import { createHash } from 'node:crypto';
import type { Plan, Tenant } from '../../model/plan/types';

/** Blocks of 100 ports, all below those that Linux hands to clients. */
const FIRST_PORT = 20_000;
const BLOCKS = 127;
const SLOTS = 50;

/**
 * Where a tenant's tunnel listens on a workstation. By lab and slot, so that an inventory stays right,
 * tunnels run side by side, and one lab's inventory does not find another lab's tunnel.
 */
export function tenantPorts({ lab }: Plan, { slot }: Tenant): { socks: number; kdc: number } {
  const block = createHash('sha256').update(lab).digest().readUInt32BE() % BLOCKS;
  const socks = FIRST_PORT + block * 2 * SLOTS + slot;
  return { socks, kdc: socks + SLOTS };
}
