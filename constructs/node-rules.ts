import type { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import { SecurityGroupRule } from '@cdktf/provider-aws/lib/security-group-rule';
import { Token } from 'cdktf';
import { Construct } from 'constructs';
import { groupBy, mapValues } from 'es-toolkit';
import { nodesGroupId, qualifiedName, securityGroupName } from '../lib/model/plan/names';
import type { GroupRules } from '../lib/model/plan/rules';
import { type GroupHookInput, KEPT_GROUPS_VARIABLE } from '../lib/model/stored/group-hook';
import { labVpc } from '../lib/model/stored/lab-vpc';
import { DestroyHook } from './destroy-hook';
import { addBlock, addressOf, expr, forEach, local } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';

export interface NodeRulesProps extends WithPlan, WithNetwork {
  /** The rules of all the Plan's groups. */
  readonly rules: Readonly<Record<string, GroupRules>>;
  /** The block that holds those groups. */
  readonly groups: SecurityGroup;
}

/** The rules between a tenant's nodes, and the hooks that let their groups go while the nodes stay. */
export class NodeRules extends Construct {
  /** One block, keyed by all that a rule says, so that an edit touches no other rule. */
  readonly rules: SecurityGroupRule;

  constructor(scope: Construct, id: string, { plan, network, rules, groups }: NodeRulesProps) {
    super(scope, id);
    const idOf = (key: string): string => expr(`${addressOf(groups)}[each.value.${key}].id`);
    const numberOf = (key: string): number => Token.asNumber(Token.asAny(expr(`each.value.${key}`)));
    this.rules = addBlock(SecurityGroupRule, this, 'node_rules', {
      forEach: forEach(local(this, 'node_rule_specs', specsOf(rules))),
      securityGroupId: idOf('group'),
      sourceSecurityGroupId: idOf('peer'),
      type: expr('each.value.type'),
      protocol: expr('each.value.protocol'),
      fromPort: numberOf('port'),
      toPort: numberOf('lastPort'),
      description: expr('each.value.description'),
    });

    const named = Object.values(plan.groups).filter(({ members }) => members);
    const inputs = named.map(({ id: group, tenant = '' }): [string, GroupHookInput] => [
      group,
      {
        ...labVpc(plan, network.vpc.id),
        name: securityGroupName(group, plan.lab),
        suffix: `.${qualifiedName(nodesGroupId(tenant), plan.lab)}`,
      },
    ]);
    // By tenant, since one variable takes only 128 KiB.
    const kept = mapValues(
      groupBy(named, ({ tenant = '' }) => tenant),
      (own) => own.map((group) => securityGroupName(group.id, plan.lab)).join(' '),
    );
    new DestroyHook(this, 'leave_groups', {
      step: 'leave-group',
      forEach: forEach(local(this, 'rule_groups', Object.fromEntries(inputs))),
      dependsOn: [groups],
      json: expr('jsonencode(each.value)'),
      switches: {
        [KEPT_GROUPS_VARIABLE]: expr(`lookup(${JSON.stringify(kept)}, split("/", each.key)[0], "")`),
      },
    });
  }
}

function specsOf(rules: NodeRulesProps['rules']): Record<string, object> {
  const specs: Record<string, object> = {};
  for (const [group, own] of Object.entries(rules))
    for (const type of ['ingress', 'egress'] as const)
      for (const { peer, ...rule } of own[type]) {
        if (!('group' in peer)) continue;
        const key = `${group} ${type} ${rule.protocol} ${rule.port}-${rule.lastPort} ${peer.group}`;
        specs[key] = { ...rule, group, type, peer: peer.group };
      }
  return specs;
}
