/** The parts of a lab that hold no host. */
import type { Environment } from '../settings/types';
import {
  addressAt,
  EGRESS_VPC,
  endpointRange,
  endpointsSubnet,
  entrySubnet,
  IPV6_INDEX,
  linkRange,
  linkSubnet,
} from './addresses';
import { ALLOW_FROM_GROUP } from './layout';
import { EGRESS_SUBNET, ENDPOINTS_SUBNET, entrySubnetId, GROUPS, linkSubnetId, PROXY } from './names';
import { connect, type Part, zoneCount, zonesOf } from './part';
import { DNS_PORT, PROXY_PORT } from './ports';
import { servicePortsOf } from './services';
import type { Path, Subnet } from './types';

/** By security group, in the order of their addresses. */
const ENDPOINT_SERVICES = {
  [GROUPS.proxyEndpoint]: [PROXY],
  [GROUPS.ssm]: ['ssm', 'ssmmessages'],
  [GROUPS.openshift]: ['ec2', 'elasticloadbalancing', 'sts'],
};

export function entryPart(environment: Environment): Part {
  const { cidr, entry, egress } = environment;
  return {
    // Both exist even while they are on no host, because Terraform would delete a group before it took it off the hosts.
    groups: entry === 'ssm' ? [] : [GROUPS.runners, ALLOW_FROM_GROUP].map((id) => ({ id, cidr })),
    subnets: zonesOf(environment).map((zone) => ({
      id: entrySubnetId(zone),
      cidr: entrySubnet(cidr, zone),
      zone,
      table: entry === 'ssm' ? 'private' : 'public',
      publicIpv4: entry === 'ipv4',
      ...((entry === 'ipv6' || egress === 'ipv6') && { ipv6Index: IPV6_INDEX.entry(zone) }),
    })),
  };
}

/** All in one zone: each further zone would cost as much again, and the proxy is in one zone anyway. */
export function endpointsPart({ cidr, egress, entry, openshift }: Environment): Part {
  const wanted = {
    [GROUPS.proxyEndpoint]: egress === 'privatelink',
    [GROUPS.ssm]: entry === 'ssm',
    [GROUPS.openshift]: openshift !== undefined,
  };
  const groups = Object.entries(ENDPOINT_SERVICES)
    .map(([id, services], index) => ({ id, cidr: endpointRange(cidr, index), services }))
    .filter(({ id }) => wanted[id]);
  return {
    subnets: groups.length > 0 ? [privateSubnet(ENDPOINTS_SUBNET, endpointsSubnet(cidr), 0)] : [],
    groups: groups.map(({ id, cidr }) => ({ id, cidr })),
    endpoints: groups.flatMap((group) =>
      group.services.map((id, index) => ({ id, address: addressAt(group.cidr, index), group: group.id })),
    ),
  };
}

/** What lies between the lab's endpoint and squid. */
export function privateLinkPart(environment: Environment): Part {
  if (environment.egress !== 'privatelink') return {};
  const ports = [PROXY_PORT, ...Object.values(servicePortsOf(environment))];
  return {
    subnets: [{ id: EGRESS_SUBNET, cidr: EGRESS_VPC, zone: 0, table: 'egress', publicIpv4: true }],
    groups: [{ id: GROUPS.balancer, cidr: EGRESS_VPC, inEgressVpc: true }],
    paths: connect({ group: GROUPS.balancer }, { group: PROXY }, ports, 'proxy'),
  };
}

/** A transit gateway is reached only from the zones in which it is attached, and so is attached in all. */
export function companyPart(environment: Environment): Part {
  const { company, cidr } = environment;
  const forwards = company !== undefined && company.dns.domains.length > 0;
  if (!company || !(company.transitGateway ?? forwards)) return {};
  const toServer = (address: string): Path[] =>
    connect({ group: GROUPS.resolver }, { cidr: `${address}/32` }, [DNS_PORT], 'dns').flatMap((path) => [
      path,
      { ...path, udp: true },
    ]);
  return {
    // A Resolver endpoint takes two addresses, even in a lab of one zone.
    subnets: zonesOf({ zones: Math.max(2, zoneCount(environment)) }).map((index) =>
      privateSubnet(linkSubnetId(index), linkSubnet(cidr, index), index % zoneCount(environment)),
    ),
    groups: forwards ? [{ id: GROUPS.resolver, cidr: linkRange(cidr) }] : [],
    paths: forwards ? company.dns.servers.flatMap(toServer) : [],
  };
}

export function privateSubnet(id: string, cidr: string, zone: number): Subnet {
  return { id, cidr, zone, table: 'private', publicIpv4: false };
}
