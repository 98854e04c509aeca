import type {
  EC2,
  EgressOnlyInternetGateway,
  Instance,
  InternetGateway,
  NetworkAcl,
  NetworkInterface,
  RouteTable,
  SecurityGroup,
  Subnet,
  TransitGatewayVpcAttachment,
  VpcEndpoint,
  VpnGateway,
} from '@aws-sdk/client-ec2';
import { allPages } from '../../../clients/aws/pages';

export interface VpcContents {
  readonly instances: readonly Instance[];
  readonly interfaces: readonly NetworkInterface[];
  readonly subnets: readonly Subnet[];
  readonly groups: readonly SecurityGroup[];
  readonly tables: readonly RouteTable[];
  readonly acls: readonly NetworkAcl[];
  readonly endpoints: readonly VpcEndpoint[];
  readonly transits: readonly TransitGatewayVpcAttachment[];
  readonly gateways: readonly InternetGateway[];
  /** Egress-only gateways: those of the whole region. */
  readonly outbound: readonly EgressOnlyInternetGateway[];
  readonly vpns: readonly VpnGateway[];
}

/** All that EC2 lists in a VPC, whoever made it, and even if it has just been deleted. */
export async function readVpc(ec2: EC2, vpcId: string): Promise<VpcContents> {
  const Filters = [{ Name: 'vpc-id', Values: [vpcId] }];
  const attached = [{ Name: 'attachment.vpc-id', Values: [vpcId] }];
  const [
    instances,
    interfaces,
    subnets,
    groups,
    tables,
    acls,
    endpoints,
    transits,
    gateways,
    outbound,
    vpns,
  ] = await Promise.all([
    allPages(
      (NextToken) => ec2.describeInstances({ Filters, NextToken }),
      (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances),
    ),
    allPages(
      (NextToken) => ec2.describeNetworkInterfaces({ Filters, NextToken }),
      (page) => page.NetworkInterfaces,
    ),
    allPages(
      (NextToken) => ec2.describeSubnets({ Filters, NextToken }),
      (page) => page.Subnets,
    ),
    allPages(
      (NextToken) => ec2.describeSecurityGroups({ Filters, NextToken }),
      (page) => page.SecurityGroups,
    ),
    allPages(
      (NextToken) => ec2.describeRouteTables({ Filters, NextToken }),
      (page) => page.RouteTables,
    ),
    allPages(
      (NextToken) => ec2.describeNetworkAcls({ Filters, NextToken }),
      (page) => page.NetworkAcls,
    ),
    allPages(
      (NextToken) => ec2.describeVpcEndpoints({ Filters, NextToken }),
      (page) => page.VpcEndpoints,
    ),
    allPages(
      (NextToken) => ec2.describeTransitGatewayVpcAttachments({ Filters, NextToken }),
      (page) => page.TransitGatewayVpcAttachments,
    ),
    allPages(
      (NextToken) => ec2.describeInternetGateways({ Filters: attached, NextToken }),
      (page) => page.InternetGateways,
    ),
    allPages(
      (NextToken) => ec2.describeEgressOnlyInternetGateways({ NextToken }),
      (page) => page.EgressOnlyInternetGateways,
    ),
    ec2.describeVpnGateways({ Filters: attached }).then(({ VpnGateways = [] }) => VpnGateways),
  ]);
  return {
    instances,
    interfaces,
    subnets,
    groups,
    tables,
    acls,
    endpoints,
    transits,
    gateways,
    outbound,
    vpns,
  };
}
