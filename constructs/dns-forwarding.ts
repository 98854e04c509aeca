import { Route53ResolverEndpoint } from '@cdktf/provider-aws/lib/route53-resolver-endpoint';
import { Route53ResolverRule } from '@cdktf/provider-aws/lib/route53-resolver-rule';
import { Route53ResolverRuleAssociation } from '@cdktf/provider-aws/lib/route53-resolver-rule-association';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { GROUPS, linkSubnetId } from '../lib/model/plan/names';
import type { CompanySettings } from '../lib/model/settings/types';
import { addBlock, addressOf, expr, forEach, forEachId, local } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import type { WithFirewall } from './security-groups';
import { tagsOf } from './tags';

export type DnsForwardingProps = WithPlan & WithNetwork & WithFirewall;

/** Has the VPC's resolver ask the company's servers for the company's names. */
export class DnsForwarding extends Construct {
  readonly resources: readonly TerraformResource[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: DnsForwardingProps,
  ) {
    super(scope, id);
    const dns = props.plan.company?.dns;
    if (!dns || dns.domains.length + dns.rules.length === 0) return;
    const rules = { ...Object.fromEntries(dns.rules.map((rule) => [rule, rule])), ...this.addRules(dns) };
    this.resources = [
      addBlock(Route53ResolverRuleAssociation, this, 'forwarded', {
        forEach: forEach(local(this, 'resolver_rules', rules)),
        resolverRuleId: expr('each.value'),
        vpcId: props.network.vpc.id,
      }),
    ];
  }

  /** The id of each domain's rule. */
  private addRules({ domains, servers }: CompanySettings['dns']): Record<string, string> {
    if (domains.length === 0) return {};
    const { plan, network, firewall } = this.props;
    const tags = tagsOf(plan, { id: GROUPS.resolver });
    const endpoint = addBlock(Route53ResolverEndpoint, this, 'resolver', {
      direction: 'OUTBOUND',
      securityGroupIds: [firewall.groupId(GROUPS.resolver)],
      ipAddress: [0, 1].map((index) => ({ subnetId: network.subnetId(linkSubnetId(index)) })),
      tags,
    });
    const rules = addBlock(Route53ResolverRule, this, 'forwarding', {
      forEach: forEachId(domains),
      domainName: expr('each.key'),
      ruleType: 'FORWARD',
      resolverEndpointId: endpoint.id,
      targetIp: servers.map((ip) => ({ ip })),
      // Or the old endpoint could not be deleted.
      lifecycle: { replaceTriggeredBy: [`${addressOf(endpoint)}.id`] },
      tags,
    });
    return Object.fromEntries(domains.map((domain) => [domain, expr(`${addressOf(rules)}["${domain}"].id`)]));
  }
}
