import type { Instance, IpPermission, SecurityGroup } from '@aws-sdk/client-ec2';
import { uniq } from 'es-toolkit';
import { withEc2 } from '../../clients/aws/client';
import { itemsOf, liveInstances } from '../../clients/aws/listing';
import type { Manifest } from '../../model/stored/manifest';

export interface LiveGroup {
  readonly name: string;
  /** What EC2 takes to revoke each rule, by the rule as `ruleText` writes it. */
  readonly rules: Readonly<Record<string, Revocation>>;
}

export interface Revocation {
  readonly direction: Direction;
  readonly permission: IpPermission;
}

export interface LiveGroups {
  /** By group id. */
  readonly groups: Readonly<Record<string, LiveGroup>>;
  /** The ids of the groups on each instance that exists. */
  readonly attached: Readonly<Record<string, readonly string[]>>;
}

export type Direction = 'ingress' | 'egress';

export function portsText(protocol?: string, first?: number, last?: number): string {
  return protocol === '-1' ? 'all traffic' : `${protocol}/${first === last ? first : `${first}-${last}`}`;
}

export function ruleText(direction: Direction, ports: string, peer: string): string {
  return `${ports} ${direction === 'ingress' ? 'from' : 'to'} ${peer}`;
}

/** Asks EC2 what is in force in the lab's VPC, with the credentials that Terraform would use. */
export function readLiveGroups({ plan, vpcId, egressVpcId }: Manifest): Promise<LiveGroups> {
  const Filters = [{ Name: 'vpc-id', Values: [vpcId, egressVpcId].filter(Boolean) }];
  return withEc2(plan, async (ec2) => {
    const groups = await itemsOf(
      ec2.paginateDescribeSecurityGroups({ Filters }),
      (page) => page.SecurityGroups,
    );
    const existing = await liveInstances(ec2, { Filters });
    return {
      groups: Object.fromEntries(groups.map((group) => [group.GroupId ?? '', liveGroup(group)])),
      attached: Object.fromEntries(existing.map((each) => [each.InstanceId ?? '', groupIdsOn(each)])),
    };
  });
}

function groupIdsOn({ SecurityGroups = [], NetworkInterfaces = [] }: Instance): string[] {
  const groups = [...SecurityGroups, ...NetworkInterfaces.flatMap(({ Groups = [] }) => Groups)];
  return uniq(groups.map(({ GroupId = '' }) => GroupId));
}

export function liveGroup({
  GroupName = '',
  IpPermissions = [],
  IpPermissionsEgress = [],
}: SecurityGroup): LiveGroup {
  const rules = Object.fromEntries([
    ...IpPermissions.flatMap((permission) => rulesIn('ingress', permission)),
    ...IpPermissionsEgress.flatMap((permission) => rulesIn('egress', permission)),
  ]);
  return { name: GroupName, rules };
}

function rulesIn(direction: Direction, all: IpPermission): [text: string, Revocation][] {
  const { IpProtocol, FromPort, ToPort } = all;
  const rule = (name: string | undefined, peer: IpPermission): [string, Revocation] => [
    ruleText(direction, portsText(IpProtocol, FromPort, ToPort), name ?? ''),
    { direction, permission: { IpProtocol, FromPort, ToPort, ...peer } },
  ];
  return [
    ...(all.IpRanges ?? []).map(({ CidrIp }) => rule(CidrIp, { IpRanges: [{ CidrIp }] })),
    ...(all.Ipv6Ranges ?? []).map(({ CidrIpv6 }) => rule(CidrIpv6, { Ipv6Ranges: [{ CidrIpv6 }] })),
    ...(all.PrefixListIds ?? []).map(({ PrefixListId }) =>
      rule(PrefixListId, { PrefixListIds: [{ PrefixListId }] }),
    ),
    ...(all.UserIdGroupPairs ?? []).map(({ GroupId }) => rule(GroupId, { UserIdGroupPairs: [{ GroupId }] })),
  ];
}
