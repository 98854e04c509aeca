import { Address4 } from 'ip-address';

/*
 * The layout is fixed fractions of the VPC, so nothing moves when a lab grows. In a /16:
 *
 *   10.0.0.0/22  ×3   entry subnets, one per zone: the first hops and the shared hosts
 *   10.0.12.0/24      shared hosts that need another way out than the entry subnets have
 *   10.0.13.0/24 ×3   the link to a company network, one per zone
 *   10.0.16.0/22      interface endpoints
 *   10.0.32.0/19 ×3   OpenShift, one per zone
 *   10.0.128.0/23 ×50 one block per tenant slot: hops at its start, nodes in its upper half
 */

export const SMALLEST_VPC_PREFIX = 20;
/** The VPC behind PrivateLink. Nothing routes to it, so all labs use one range, which few networks do. */
export const EGRESS_VPC = '100.64.255.0/26';
export const BALANCER_ADDRESS = '100.64.255.10';

const SHARED_ROLES = ['proxy', 'mirror', 'registry', 'installer'] as const;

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

export const entrySubnet = (vpc: string, zone: number): string => split(vpc, 6, zone);
export const exitSubnet = (vpc: string): string => split(vpc, 8, 12);
export const linkSubnet = (vpc: string, zone: number): string => split(vpc, 8, 13 + zone);
export const linkRange = (vpc: string): string => split(vpc, 6, 3);
export const endpointsSubnet = (vpc: string): string => split(vpc, 6, 4);
export const clusterSubnet = (vpc: string, zone: number): string => split(vpc, 3, 1 + zone);

/** The `index`th run of four addresses, for the endpoints of one security group. */
export function endpointRange(vpc: string, index: number): string {
  return `${addressAt(endpointsSubnet(vpc), FIRST_USABLE + 4 * index)}/30`;
}

/** Which /64 of the VPC's /56 a subnet has. A tenant's nodes have the one after its hops'. */
export const IPV6_INDEX = {
  entry: (zone: number): number => zone,
  exit: 3,
  tenant: (slot: number): number => 128 + 2 * (slot - 1),
};

export function tenantRanges(vpc: string, slot: number): TenantRanges {
  const block = split(split(vpc, 1, 1), 6, slot - 1);
  return {
    block,
    hops: split(block, Math.max(1, HOP_SUBNET_PREFIX - prefixOf(block)), 0),
    nodes: split(block, 1, 1),
  };
}

export function sharedAddress(subnet: string, role: (typeof SHARED_ROLES)[number]): string {
  return addressAt(subnet, FIRST_USABLE + SHARED_ROLES.indexOf(role));
}

/** `position` counts the lab's own hops from 1. */
export function hopAddress(vpc: string, slot: number, zone: number, position: number): string {
  return position === 1
    ? addressAt(entrySubnet(vpc, zone), FIRST_HOP_OFFSET + slot)
    : addressAt(tenantRanges(vpc, slot).hops, FIRST_USABLE + position - 2);
}

/** The `index`th of the 2^`bits` equal parts of a range. */
function split(cidr: string, bits: number, index: number): string {
  const prefix = prefixOf(cidr) + bits;
  return `${addressAt(cidr, index * 2 ** (32 - prefix))}/${prefix}`;
}

export function addressAt(cidr: string, offset: number): string {
  return Address4.fromBigInt(new Address4(cidr).bigInt() + BigInt(offset)).correctForm();
}
