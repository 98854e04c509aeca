import { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import { type TerraformResource, Token } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import { isIpv6Range } from '../lib/base/ip-ranges';
import { get } from '../lib/base/records';
import { securityGroupName } from '../lib/model/plan/names';
import { type GroupRule, rulesOf } from '../lib/model/plan/rules';
import { addBlock, addressOf, entryOf, expr, forEach, local, token } from './hcl';
import { NodeRules } from './node-rules';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import type { S3Endpoints } from './s3-endpoints';
import { eachTags, tagsOf } from './tags';

export interface WithFirewall {
  /** The lab's security groups. */
  readonly firewall: SecurityGroups;
}

export interface SecurityGroupsProps extends WithPlan, WithNetwork {
  /** The S3 endpoints, which rules may name. */
  readonly s3: S3Endpoints;
}

/** The Plan's paths as security groups. Rules that name a range are inline, so a deploy also removes any added by hand. */
export class SecurityGroups extends Construct {
  /** One block, keyed by the Plan's group ids. */
  readonly groups: SecurityGroup;
  /** What must stand, besides the groups, before the Plan's paths are open. */
  readonly resources: readonly TerraformResource[];
  private readonly ids: readonly string[];

  constructor(scope: Construct, id: string, { plan, network, s3 }: SecurityGroupsProps) {
    super(scope, id);
    const inline = (rule: GroupRule): object => inlineRule(rule, s3.prefixListId);
    const rules = rulesOf(plan);
    const specs = mapValues(plan.groups, (group) => ({
      name: securityGroupName(group.id, plan.lab),
      // Groups of one block cannot name each other, so `NodeRules` fills those that have to.
      ingress: group.members ? expr('null') : get(rules, group.id).ingress.map(inline),
      egress: group.members ? expr('null') : get(rules, group.id).egress.map(inline),
      inEgressVpc: group.inEgressVpc ?? false,
      tags: tagsOf(plan, group),
    }));

    this.ids = Object.keys(specs);
    this.groups = addBlock(SecurityGroup, this, 'groups', {
      forEach: forEach(local(this, 'group_specs', specs)),
      vpcId: network.vpcIdOfEach('each.value.inEgressVpc'),
      name: expr('each.value.name'),
      description: `hoplab ${plan.lab}: ${expr('each.key')}`,
      ingress: Token.asAny(expr('each.value.ingress')),
      egress: Token.asAny(expr('each.value.egress')),
      // Two groups that name each other in rules added by hand could never be deleted.
      revokeRulesOnDelete: Token.asAny(expr('each.value.ingress == null')),
      tags: eachTags(),
    });
    this.resources = [new NodeRules(this, 'rules', { plan, network, rules, groups: this.groups }).rules];
  }

  /** The AWS id of one of the Plan's groups, such as `org1/nodes`. */
  groupId(id: string): string {
    return token(this, `${entryOf(addressOf(this.groups), id, this.ids, 'security group')}.id`);
  }
}

/** In JSON syntax the provider wants every attribute of a rule, used or not. */
function inlineRule(
  { protocol, port, lastPort, peer, description }: GroupRule,
  s3PrefixList: string,
): object {
  const ranges = 'cidr' in peer ? [peer.cidr] : [];
  return {
    description,
    protocol,
    from_port: port,
    to_port: lastPort,
    cidr_blocks: ranges.filter((range) => !isIpv6Range(range)),
    prefix_list_ids: 'service' in peer ? [s3PrefixList] : [],
    ipv6_cidr_blocks: ranges.filter(isIpv6Range),
    security_groups: [],
    self: false,
  };
}
