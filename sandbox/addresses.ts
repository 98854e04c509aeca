import { BlockList, isIP, isIPv6 } from 'node:net';
import { InputError } from '../lib/base/errors';

export const DEFAULT_OPERATOR = '198.51.100.7';
const DEFAULT_OPERATOR_IPV6 = '2001:db8::7';
/** The cluster's node, and so the source of all that pods send. */
export const NODE_ADDRESS = '198.51.100.20';
export const MIRROR_HOST = 'mirror.example.net';
/** An alias with no IPv6 address, which is the kind that a caching resolver loses behind a DNS firewall. */
export const IPV4_ALIAS = 'cdn.quay.io';
/** In seconds. As on a real CDN, an alias far outlives its target's addresses. */
export const CDN_TTL = { alias: 300, target: 2 } as const;
export const OCTOPUS_MIRROR_HOST = 'apt.octopus.com';
export const OCTOPUS_HOST = 'octopus.example.com';
export const AWX_HOST = 'awx.example.com';
export const CLUSTER_HOST = 'api.cluster.example.com';
export const PUPPET_HOST = 'puppet.example.com';
export const PUPPETDB_HOST = 'puppetdb.example.com';

export const INTERNET_RANGE = '192.0.2.0/24';

/** Addresses that the "internet" namespace holds besides its sites. */
export const INTERNET = {
  gateway: '192.0.2.1',
  dns: '192.0.2.53',
  aws: '192.0.2.10',
  cluster: '192.0.2.11',
  /** Where the services' own names lead, and their interface endpoints. */
  awsServices: '192.0.2.12',
} as const;

/** Relays have their far side here. Nothing outside this range can connect to it. */
export const BACKSTAGE_RANGE = '198.19.0.0/16';

/** Where the daemon runs the company's servers. */
export const BACKSTAGE = { dns: '198.19.0.53', intranet: '198.19.0.20', registry: '198.19.0.30' } as const;

export const AWS_SERVICE_NAME =
  /^(route53|(ec2|ec2messages|elasticloadbalancing|ssm|ssmmessages|sts)\.[a-z]{2}(-[a-z]+){1,2}-\d)\.amazonaws\.com$/;

export const AWS_ENDPOINT = `http://${INTERNET.aws}:4566`;
export const CLUSTER_ENDPOINT = `https://${INTERNET.cluster}:6443`;
export const PUPPET_ENDPOINT = `https://${PUPPET_HOST}:8140`;
export const PUPPETDB_ENDPOINT = `https://${PUPPETDB_HOST}:8081`;

/** Each tells a caller its address. The first has no IPv6. */
export const CHECKIP_HOSTS = ['checkip.amazonaws.com', 'checkip.global.api.aws'] as const;

/** Public names. Each is served over HTTP and HTTPS. */
export const SITES: Readonly<Record<string, string>> = {
  'example.com': '192.0.2.101',
  'example.org': '192.0.2.102',
  'example.net': '192.0.2.103',
  'quay.io': '192.0.2.104',
  [IPV4_ALIAS]: '192.0.2.105',
  [MIRROR_HOST]: '192.0.2.106',
  [OCTOPUS_MIRROR_HOST]: '192.0.2.107',
  [CHECKIP_HOSTS[0]]: '192.0.2.108',
  [CHECKIP_HOSTS[1]]: '192.0.2.109',
};

export const PUPPETDB_ADDRESS = '192.0.2.21';
export const OCTOPUS_ADDRESS = '192.0.2.22';
export const AWX_ADDRESS = '192.0.2.23';

/** Public names of servers with ports of their own. */
export const SERVERS: Readonly<Record<string, string>> = {
  [PUPPET_HOST]: '192.0.2.20',
  [PUPPETDB_HOST]: PUPPETDB_ADDRESS,
  [OCTOPUS_HOST]: OCTOPUS_ADDRESS,
  [AWX_HOST]: AWX_ADDRESS,
  [CLUSTER_HOST]: INTERNET.cluster,
};

export const PUBLIC_NAMES: Readonly<Record<string, string>> = { ...SITES, ...SERVERS };

const IPV4_ONLY_SITES = ['example.net', IPV4_ALIAS, CHECKIP_HOSTS[0]];

/** The IPv6 address that goes with one of the internet's: 192.0.2.101 has 2001:db8:0:2::101. */
function ipv6Twin(address: string): string {
  return `2001:db8:0:2::${address.split('.')[3]}`;
}

/** A public name's addresses, IPv4 first. */
export function addressesOf(name: string): string[] {
  if (AWS_SERVICE_NAME.test(name)) return [INTERNET.awsServices];
  const address = Object.hasOwn(PUBLIC_NAMES, name) && PUBLIC_NAMES[name];
  if (!address) return [];
  return name in SITES && !IPV4_ONLY_SITES.includes(name) ? [address, ipv6Twin(address)] : [address];
}

/** Each VPC's router has one address of this range, on its link to the internet. */
export const UPLINK_RANGE = '198.18.0.0/16';
export const METADATA_RANGE = '169.254.0.0/16';
export const METADATA_RANGE_IPV6 = 'fd00:ec2::/32';
/** Where guests find their metadata service. It is not EC2's own address, which nothing here may dial. */
export const METADATA_ADDRESS = '169.254.80.80';
/** A router passes each instance's calls on to its own address of this range, which tells the service who calls. */
export const METADATA_BACKEND = { range: '240.0.0.0/16', port: 8169 } as const;
export const metadataBackendOf = (privateAddress: string): string =>
  privateAddress.replace(/^\d+\.\d+/, '240.0');
/** Each VPC that asks for IPv6 gets a /56 of this. */
const VPC_IPV6_RANGE = '2001:db8:6c00::/40';

const TAKEN = [
  '0.0.0.0/8',
  '127.0.0.0/8',
  INTERNET_RANGE,
  '203.0.113.0/24',
  '224.0.0.0/3',
  `${NODE_ADDRESS}/32`,
  METADATA_RANGE,
  UPLINK_RANGE,
  BACKSTAGE_RANGE,
  '::/3',
  '2001:db8:0:2::/64',
  VPC_IPV6_RANGE,
  'fc00::/6',
];

export function prefixLength(cidr: string): number {
  return Number(cidr.split('/')[1]);
}

/** The address `offset` places after a range's first. */
export function addressIn(cidr: string, offset: number): string {
  const bytes = Buffer.from(cidr.split(/[./]/, 4).map(Number));
  bytes.writeUInt32BE(bytes.readUInt32BE() + offset);
  return bytes.join('.');
}

function contains(cidr: string, address: string): boolean {
  const [base = ''] = cidr.split('/');
  if (isIP(base) !== isIP(address)) return false;
  const family = isIPv6(base) ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(base, prefixLength(cidr), family);
  return range.check(address, family);
}

/** What two IPv4 ranges have in common, which is the smaller one or nothing. */
export function overlap(a: string, b: string): string | undefined {
  const [wide, narrow] = prefixLength(a) < prefixLength(b) ? [a, b] : [b, a];
  return contains(wide, addressIn(narrow, 0)) ? narrow : undefined;
}

/** The operator's two addresses, of which `--operator` replaces the one of its family. */
export function operatorAddresses(chosen: string): { ipv4: string; ipv6: string } {
  return isIPv6(chosen)
    ? { ipv4: DEFAULT_OPERATOR, ipv6: chosen }
    : { ipv4: chosen, ipv6: DEFAULT_OPERATOR_IPV6 };
}

export function checkOperatorAddress(address: string, option = '--operator'): void {
  if (!isIP(address) || address.includes('%')) {
    throw new InputError(
      `${option} takes an address such as ${DEFAULT_OPERATOR} or ${DEFAULT_OPERATOR_IPV6}, not "${address}".`,
    );
  }
  const taken = TAKEN.find((cidr) => contains(cidr, address));
  if (taken) throw new InputError(`${option} ${address} lies in ${taken}, which the sandbox reserves.`);
}
