import { partitionOf } from '../aws/partition';
import { SESSION_ROLE } from '../aws/resource-names';
import { defaultRoutes } from '../plan/layout';
import { stackName } from '../plan/names';
import type { Plan } from '../plan/types';
import { idKey } from '../state/lab-id';
import { stateKey } from '../state/place';

/** IAM actions, and what they are used on. */
export interface Need {
  readonly actions: readonly string[];
  readonly resource: string;
}

const of = (service: string, names: string): string[] =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `${service}:${name}`);

const EVERY_LAB = [
  ...of(
    'ec2',
    `
    AssociateRouteTable AuthorizeSecurityGroupEgress AuthorizeSecurityGroupIngress CreateRoute CreateRouteTable
    CreateSecurityGroup CreateSubnet CreateTags CreateVpc DeleteRoute DeleteRouteTable DeleteSecurityGroup
    DeleteSubnet DeleteVpc DescribeAvailabilityZones DescribeImages DescribeInstanceAttribute
    DescribeInstanceCreditSpecifications DescribeInstanceTypes DescribeInstances DescribeInternetGateways
    DescribeNetworkAcls DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups DescribeSubnets
    DescribeTags DescribeVolumes DescribeVpcAttribute DescribeVpcs DisassociateRouteTable ModifyInstanceAttribute
    ModifySubnetAttribute ModifyVpcAttribute RevokeSecurityGroupEgress RevokeSecurityGroupIngress RunInstances
    TerminateInstances`,
  ),
  // The S3 endpoint is there even with no bucket listed.
  ...of('ec2', 'CreateVpcEndpoint DeleteVpcEndpoints DescribePrefixLists DescribeVpcEndpoints'),
  ...of(
    'route53',
    `
    AssociateVPCWithHostedZone ChangeResourceRecordSets ChangeTagsForResource CreateHostedZone DeleteHostedZone
    GetChange GetHostedZone ListResourceRecordSets ListTagsForResource`,
  ),
];
const GATEWAY = of(
  'ec2',
  'AttachInternetGateway CreateInternetGateway DeleteInternetGateway DetachInternetGateway',
);
const IPV6_EXIT = of(
  'ec2',
  'CreateEgressOnlyInternetGateway DeleteEgressOnlyInternetGateway DescribeEgressOnlyInternetGateways',
);
const ELASTIC_IPS = of('ec2', 'AssociateAddress DescribeAddresses DisassociateAddress');
const PEERING = of(
  'ec2',
  'AcceptVpcPeeringConnection CreateVpcPeeringConnection DeleteVpcPeeringConnection DescribeVpcPeeringConnections',
);
const TRANSIT = of(
  'ec2',
  'CreateTransitGatewayVpcAttachment DeleteTransitGatewayVpcAttachment DescribeTransitGatewayVpcAttachments',
);
const RULES = of(
  'route53resolver',
  'AssociateResolverRule DisassociateResolverRule GetResolverRuleAssociation',
);
const FORWARDING = of(
  'route53resolver',
  `
  CreateResolverEndpoint CreateResolverRule DeleteResolverEndpoint DeleteResolverRule GetResolverEndpoint
  GetResolverRule`,
);
const PRIVATE_LINK = [
  ...of('ec2', 'CreateVpcEndpointServiceConfiguration DeleteVpcEndpointServiceConfigurations'),
  ...of(
    'elasticloadbalancing',
    `
    AddTags CreateListener CreateLoadBalancer CreateTargetGroup DeleteListener DeleteLoadBalancer DeleteTargetGroup
    DeregisterTargets DescribeLoadBalancers RegisterTargets`,
  ),
];
const SESSIONS = of('ssm', 'StartSession TerminateSession');
const ROLE = of(
  'iam',
  `
  CreateRole DeleteRole DeleteRolePolicy GetRole GetRolePolicy ListAttachedRolePolicies ListInstanceProfilesForRole
  ListRolePolicies PassRole PutRolePolicy TagRole`,
);
const PROFILE = of(
  'iam',
  `
  AddRoleToInstanceProfile CreateInstanceProfile DeleteInstanceProfile GetInstanceProfile
  RemoveRoleFromInstanceProfile TagInstanceProfile`,
);

/** The main actions of this lab's deploy and destroy. Changing a lab in place takes a few more. */
export function neededBy(plan: Plan, account: string): Need[] {
  const { company, egress, entry, state } = plan;
  const when = <T>(condition: unknown, items: readonly T[]): readonly T[] => (condition ? items : []);
  const arn = `arn:${partitionOf(plan.region)}`;
  const iam = (kind: string): string =>
    `${arn}:iam::${account}:${kind}${SESSION_ROLE.path}${SESSION_ROLE.namePrefix}0`;
  const actions = [
    ...EVERY_LAB,
    ...when(defaultRoutes(plan, 'public').length + defaultRoutes(plan, 'egress').length, GATEWAY),
    ...when(egress === 'ipv6', IPV6_EXIT),
    ...when(egress === 'privatelink', PRIVATE_LINK),
    ...when(
      Object.values(plan.hosts).some(({ elasticIp }) => elasticIp),
      ELASTIC_IPS,
    ),
    ...when(company?.peering, PEERING),
    ...when(company?.transitGateway, TRANSIT),
    ...when(company?.dns.domains.length, FORWARDING),
    ...when(company?.dns.domains.length || company?.dns.rules.length, RULES),
    ...when(entry === 'ssm', SESSIONS),
  ];
  const bucket = `${arn}:s3:::${state?.bucket}`;
  const object = state && `${bucket}/${stateKey(state, stackName(plan.lab, 'lab'))}`;
  return [
    { actions, resource: '*' },
    ...when(entry === 'ssm', [
      { actions: ROLE, resource: iam('role') },
      { actions: PROFILE, resource: iam('instance-profile') },
    ]),
    ...when(object, [
      { actions: ['s3:ListBucket'], resource: bucket },
      { actions: of('s3', 'GetObject PutObject'), resource: `${object}` },
      { actions: of('s3', 'GetObject PutObject'), resource: `${bucket}/${state && idKey(plan.lab, state)}` },
      { actions: of('s3', 'DeleteObject GetObject PutObject'), resource: `${object}.tflock` },
    ]),
  ];
}
