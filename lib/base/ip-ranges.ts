import { isIPv4, isIPv6 } from 'node:net';
import { Address4, Address6 } from 'ip-address';

export const EVERYWHERE = '0.0.0.0/0';

/** As `isIP`, whose pattern for IPv6 takes milliseconds to compile, though most texts cannot match it. */
export const isAddress = (text: string): boolean => (text.includes(':') ? isIPv6(text) : isIPv4(text));
export const isIpv6Range = (range: string): boolean => range.includes(':');
export const isEverywhere = (range: string): boolean => range.endsWith('/0');

export function contains(outer: string, inner: string): boolean {
  if (isIpv6Range(outer) !== isIpv6Range(inner)) return false;
  return isIpv6Range(outer)
    ? new Address6(inner).isInSubnet(new Address6(outer))
    : new Address4(inner).isInSubnet(new Address4(outer));
}

export function overlap(a: string, b: string): boolean {
  return contains(a, b) || contains(b, a);
}
