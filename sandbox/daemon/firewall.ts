import { addressIn, INTERNET, METADATA_RANGE, prefixLength } from '../addresses';
import type { Instance, Permission, Vpc } from '../aws/cloud';

export type Host = Pick<
  Instance,
  'id' | 'privateAddress' | 'publicAddress' | 'ingress' | 'egress' | 'routes'
>;

export const UPLINK = 'uplink';

export function resolverOf(vpc: Pick<Vpc, 'cidr'>): string {
  return addressIn(vpc.cidr, 2);
}

/** The router's end of an instance's cable. Linux allows 15 characters. */
export function portOf(instanceId: string): string {
  return `i${instanceId.slice(-14)}`;
}

function traffic({ protocol, fromPort = -1, toPort = -1 }: Permission): string[] {
  if (protocol === '-1') return [];
  if (protocol === 'tcp' || protocol === 'udp') return [`${protocol} dport ${fromPort}-${toPort}`];
  if (protocol !== 'icmp') return [`meta l4proto ${protocol === 'icmpv6' ? 58 : Number(protocol)}`];
  if (fromPort === -1) return ['meta l4proto icmp'];
  return [`icmp type ${fromPort}`, ...(toPort === -1 ? [] : [`icmp code ${toPort}`])];
}

function groupRules(host: string, peerField: string, permissions: readonly Permission[]): string[] {
  return permissions.flatMap((permission) =>
    permission.peers.map((peer) =>
      [host, `ip ${peerField} ${peer}`, ...traffic(permission), 'return'].join(' '),
    ),
  );
}

/** The most specific route decides. Inbound packets need one too, or no answer could leave. */
function gatewayRules(host: Host, hostField: string, peerField: string): string[] {
  if (!host.publicAddress) return [];
  return host.routes
    .toSorted((a, b) => prefixLength(b.destination) - prefixLength(a.destination))
    .map(
      ({ destination, toInternet }) =>
        `ip ${hostField} ${host.privateAddress} ip ${peerField} ${destination} ${toInternet ? 'return' : 'drop'}`,
    );
}

function chain(name: string, rules: readonly string[]): string {
  return [`  chain ${name} {`, ...rules.map((rule) => `    ${rule}`), '  }'].join('\n');
}

/**
 * The nftables rules of a VPC's router, which replace the old ones in one step. Every packet crosses the
 * router, also within a subnet, so nothing that root does in a guest changes what passes.
 */
export function renderFirewall(
  vpc: Pick<Vpc, 'cidr' | 'hasResolver'>,
  hosts: readonly Host[],
  uplinkAddress: string,
): string {
  const resolver = resolverOf(vpc);
  const published = hosts.filter((host) => host.publicAddress);
  const checks = (name: string, rulesOf: (host: Host) => string[]): string =>
    chain(name, [...hosts.flatMap(rulesOf), 'drop']);
  const chains = [
    checks('route_out', (host) => gatewayRules(host, 'saddr', 'daddr')),
    checks('route_in', (host) => gatewayRules(host, 'daddr', 'saddr')),
    checks('group_out', (host) =>
      groupRules(`iifname "${portOf(host.id)}" ip saddr ${host.privateAddress}`, 'daddr', host.egress),
    ),
    checks('group_in', (host) => groupRules(`ip daddr ${host.privateAddress}`, 'saddr', host.ingress)),
    chain('input', ['type filter hook input priority filter; policy drop;']),
    chain('forward', [
      'type filter hook forward priority filter; policy drop;',
      `ip daddr ${METADATA_RANGE} drop`,
      `ct status dnat ct original ip daddr ${resolver} accept`,
      `oifname "${UPLINK}" ip daddr ${vpc.cidr} drop`,
      `oifname "${UPLINK}" jump route_out`,
      `iifname "${UPLINK}" jump route_in`,
      'ct state established,related accept',
      'ct state invalid drop',
      `iifname != "${UPLINK}" jump group_out`,
      `oifname != "${UPLINK}" jump group_in`,
      'accept',
    ]),
    chain('prerouting', [
      'type nat hook prerouting priority dstnat;',
      ...(vpc.hasResolver ? [`ip daddr ${resolver} udp dport 53 dnat to ${INTERNET.dns}`] : []),
      ...published.map(
        (host) => `iifname "${UPLINK}" ip daddr ${host.publicAddress} dnat to ${host.privateAddress}`,
      ),
    ]),
    chain('postrouting', [
      'type nat hook postrouting priority srcnat;',
      // The name server tells VPCs apart by this source address.
      `ct original ip daddr ${resolver} snat to ${uplinkAddress}`,
      ...published.map(
        (host) => `oifname "${UPLINK}" ip saddr ${host.privateAddress} snat to ${host.publicAddress}`,
      ),
    ]),
  ];
  return ['flush ruleset', 'table ip vpc {', ...chains, '}', ''].join('\n');
}
