import { Address4 } from 'ip-address';

/*
 * The layout is fixed fractions of the VPC, so nothing moves when a lab grows. In a /16:
 *
 *   10.0.0.0/22  ×3   public subnets, one per zone: the proxy, the mirror and the first hops
 *   10.0.12.0/22      reserved for shared hosts
 *   10.0.16.0/22      reserved for interface endpoints
 *   10.0.32.0/19 ×3   reserved for OpenShift, one per zone
 *   10.0.128.0/23 ×50 one block per tenant slot: hops at its start, nodes in its upper half
 */

export const SMALLEST_VPC_PREFIX = 20;

/** AWS keeps the first four addresses of a subnet, and the last. */
const FIRST_USABLE = 4;
const RESERVED_BY_AWS = 5;
const FIRST_HOP_OFFSET = 10;
/** A /27 is the smallest subnet that holds 15 private hops. */
const HOP_SUBNET_PREFIX = 27;

export interface TenantRanges {
  readonly block: string;
  readonly hops: string;
  readonly nodes: string;
}

export function prefixOf(cidr: string): number {
  return Number(cidr.split('/')[1]);
}

export function usableAddresses(cidr: string): number {
  return 2 ** (32 - prefixOf(cidr)) - RESERVED_BY_AWS;
}

export function publicSubnet(vpc: string, zone: number): string {
  return split(vpc, 6, zone);
}

export function tenantRanges(vpc: string, slot: number): TenantRanges {
  const block = split(split(vpc, 1, 1), 6, slot - 1);
  return {
    block,
    hops: split(block, Math.max(1, HOP_SUBNET_PREFIX - prefixOf(block)), 0),
    nodes: split(block, 1, 1),
  };
}

export function proxyAddress(vpc: string): string {
  return addressAt(publicSubnet(vpc, 0), FIRST_USABLE);
}

export function mirrorAddress(vpc: string): string {
  return addressAt(publicSubnet(vpc, 0), FIRST_USABLE + 1);
}

/** `position` counts the lab's own hops from 1, the public one. */
export function hopAddress(vpc: string, slot: number, zone: number, position: number): string {
  return position === 1
    ? addressAt(publicSubnet(vpc, zone), FIRST_HOP_OFFSET + slot)
    : addressAt(tenantRanges(vpc, slot).hops, FIRST_USABLE + position - 2);
}

/** The `index`th of the 2^`bits` equal parts of a range. */
function split(cidr: string, bits: number, index: number): string {
  const prefix = prefixOf(cidr) + bits;
  return `${addressAt(cidr, index * 2 ** (32 - prefix))}/${prefix}`;
}

function addressAt(cidr: string, offset: number): string {
  return Address4.fromBigInt(new Address4(cidr).bigInt() + BigInt(offset)).correctForm();
}
