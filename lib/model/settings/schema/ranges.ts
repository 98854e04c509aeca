import { isIPv4, isIPv6 } from 'node:net';
import { Address4, Address6 } from 'ip-address';
import { EVERYWHERE, isIpv6Range, overlap } from '../../../base/ip-ranges';
import type { Fault } from './faults';
import type { TextRule } from './fields';

const FORBIDDEN_IN_A_VPC = ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/4', '240.0.0.0/4'];

export const ipv4Address: TextRule = (typed) =>
  isIPv4(typed.trim())
    ? typed.trim()
    : { message: 'Not an IPv4 address.', mend: 'Write one, like 172.16.0.2.' };

/** An IPv4 range, for which a bare address may stand. */
export const ipv4Range: TextRule = (typed) => {
  const [address = '', prefix = '32', ...extra] = typed.trim().split('/');
  if (isIpv6Range(address) && isIPv6(address))
    return { message: 'This takes IPv4 only.', mend: 'Use an IPv4 range.' };
  if (!isIPv4(address) || !/^([12]?\d|3[0-2])$/.test(prefix) || extra.length > 0) {
    return { message: 'Not an IPv4 range.', mend: 'Write one address and prefix length, like 10.0.0.0/16.' };
  }
  return wholeRange(new Address4(`${address}/${prefix}`), `${address}/32`);
};

function wholeRange(range: Address4 | Address6, oneAddress: string): string | Fault {
  const network = range.startAddress().correctForm();
  if (network === range.correctForm()) return `${network}${range.subnet}`;
  return {
    message: 'The address has bits set beyond the prefix.',
    // Nobody is steered towards opening a lab to the world.
    mend:
      range.subnetMask === 0
        ? `Write ${oneAddress} for this one address.`
        : `Write ${network}${range.subnet} for the range.`,
  };
}

export const sourceRange: TextRule = (typed) => {
  const range = ipv4Range(typed);
  if (typeof range !== 'string' || range === EVERYWHERE || !range.startsWith('0.')) return range;
  return {
    message: 'No traffic comes from 0.x.x.x.',
    mend: `Give your own range, or exactly ${EVERYWHERE} to admit everyone.`,
  };
};

const ipv6Range: TextRule = (typed) => {
  const [address = '', prefix = '128', ...extra] = typed.trim().split('/');
  if (
    !isIPv6(address) ||
    address.includes('%') ||
    !/^(\d|[1-9]\d|1[01]\d|12[0-8])$/.test(prefix) ||
    extra.length > 0
  ) {
    return {
      message: 'Not an IPv6 range.',
      mend: 'Write one address and prefix length, like 2001:db8::/64.',
    };
  }
  return wholeRange(new Address6(`${address}/${prefix}`), `${address}/128`);
};

/** Where callers of a first hop come from, in either family. */
export const callerRange: TextRule = (typed) =>
  (typed.split(':').length > 2 ? ipv6Range : sourceRange)(typed);

export const vpcRange: TextRule = (typed) => {
  const range = ipv4Range(typed);
  if (typeof range !== 'string') return range;
  const { subnetMask, addressMinusSuffix } = new Address4(range);
  if (subnetMask < 16 || subnetMask > 20) {
    const mended = new Address4(`${addressMinusSuffix}/16`).startAddress().correctForm();
    return { message: 'A lab takes a range from /16 to /20.', mend: `Use, for instance, ${mended}/16.` };
  }
  const forbidden = FORBIDDEN_IN_A_VPC.find((other) => overlap(range, other));
  if (!forbidden) return range;
  return { message: `AWS allows no VPC in ${forbidden}.`, mend: 'Use a private range, such as 10.0.0.0/16.' };
};
