import { DataAwsRoute53ResolverRule } from '@cdktf/provider-aws/lib/data-aws-route53-resolver-rule';
import { Route53ResolverFirewallDomainList } from '@cdktf/provider-aws/lib/route53-resolver-firewall-domain-list';
import {
  Route53ResolverFirewallRule,
  type Route53ResolverFirewallRuleConfig,
} from '@cdktf/provider-aws/lib/route53-resolver-firewall-rule';
import { Route53ResolverFirewallRuleGroup } from '@cdktf/provider-aws/lib/route53-resolver-firewall-rule-group';
import { Route53ResolverFirewallRuleGroupAssociation } from '@cdktf/provider-aws/lib/route53-resolver-firewall-rule-group-association';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { chunk } from 'es-toolkit';
import { firewallDomains } from '../lib/model/plan/dns-names';
import { LIMITS } from '../lib/model/plan/limits';
import { dnsFirewallName } from '../lib/model/stored/resource-names';
import { addBlock, dataAddressOf, expr, forEachId, listExpr } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { addDependencies } from './stack-resources';

export interface DnsFirewallProps extends WithPlan, WithNetwork {
  /** These are made only once the firewall is in force, and removed before it. */
  readonly before: readonly TerraformResource[];
}

/** A group that allows a name ends the search, so the lab's comes late, after any of the organization's. */
const GROUP_PRIORITY = 9000;
const PRIORITIES = { mirrors: 1, forwarded: 2, listed: 100, others: 1000 };

type Verdict = Pick<
  Route53ResolverFirewallRuleConfig,
  'action' | 'blockResponse' | 'firewallDomainRedirectionAction'
>;
const ALLOW: Verdict = { action: 'ALLOW', firewallDomainRedirectionAction: 'TRUST_REDIRECTION_DOMAIN' };
/** Not NXDOMAIN: a client may ask for an alias's target by itself, and would remember that it does not exist. */
const BLOCK: Verdict = { action: 'BLOCK', blockResponse: 'NODATA' };

/** Lets the VPCs' resolvers answer only for the Plan's names. A new VPC fails closed, and `verify` checks that. */
export class DnsFirewall extends Construct {
  /** The list to which set-up adds the package servers that it finds on images. Left out with no firewall. */
  readonly packageServerListId?: string;
  /** What must be in place before a host looks up a name, also one that an edit has added. */
  readonly resources: TerraformResource[] = [];
  /** Those that depend on nothing else of the lab, and so would be made first. */
  readonly roots: TerraformResource[] = [];
  private readonly rules: TerraformResource[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: DnsFirewallProps,
  ) {
    super(scope, id);
    const { plan, network, before } = props;
    if (!plan.dnsFirewall) return;
    const name = dnsFirewallName(plan.lab);
    const group = addBlock(Route53ResolverFirewallRuleGroup, this, 'dns_firewall', { name });
    this.roots.push(group);

    this.packageServerListId = this.addRule(group, 'mirrors', PRIORITIES.mirrors, ALLOW).id;
    for (const [index, part] of chunk(firewallDomains(plan), LIMITS.domainsPerList).entries()) {
      this.addRule(group, `listed_${index + 1}`, PRIORITIES.listed + index, ALLOW, part);
    }
    const shared = plan.company?.dns.rules ?? [];
    if (shared.length > 0)
      this.addRule(group, 'forwarded', PRIORITIES.forwarded, ALLOW, this.domainsOf(shared));
    this.addRule(group, 'others', PRIORITIES.others, BLOCK, ['*.']);

    const associations = [network.vpc, network.egressVpc ?? []].flat().map((vpc) =>
      addBlock(Route53ResolverFirewallRuleGroupAssociation, this, `dns_firewall_${vpc.node.id}`, {
        name,
        firewallRuleGroupId: group.id,
        vpcId: vpc.id,
        priority: GROUP_PRIORITY,
        dependsOn: this.rules,
      }),
    );
    this.resources.push(...associations);
    for (const each of before) addDependencies(each, associations);
  }

  /** With no `domains`, the list's entries are left to set-up. */
  private addRule(
    group: Route53ResolverFirewallRuleGroup,
    part: string,
    priority: number,
    verdict: Verdict,
    domains?: string[],
  ): Route53ResolverFirewallDomainList {
    const list = addBlock(Route53ResolverFirewallDomainList, this, `dns_${part}`, {
      name: dnsFirewallName(this.props.plan.lab, part),
      ...(domains ? { domains } : { lifecycle: { ignoreChanges: ['domains'] } }),
    });
    const rule = addBlock(Route53ResolverFirewallRule, this, `dns_${part}_rule`, {
      ...verdict,
      name: part,
      firewallRuleGroupId: group.id,
      firewallDomainListId: list.id,
      priority,
    });
    this.rules.push(rule);
    this.resources.push(list);
    this.roots.push(list);
    return list;
  }

  /** Only AWS knows what a shared rule forwards. One for the root would let every name out, and is left out. */
  private domainsOf(ruleIds: readonly string[]): string[] {
    const rules = addBlock(DataAwsRoute53ResolverRule, this, 'shared_rules', {
      forEach: forEachId(ruleIds),
      resolverRuleId: expr('each.key'),
    });
    const domains = `compact([for rule in ${dataAddressOf(rules)} : lower(trimsuffix(rule.domain_name, "."))])`;
    return listExpr(`concat(formatlist("%s.", ${domains}), formatlist("*.%s.", ${domains}))`);
  }
}
