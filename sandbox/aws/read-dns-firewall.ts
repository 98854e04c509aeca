import { Route53Resolver } from '@aws-sdk/client-route53resolver';
import { itemsOf } from '../../lib/clients/aws/listing';
import { CLIENT_SETTINGS } from './client-settings';
import type { NameRule } from './cloud';

const byPriority = (a: { Priority?: number }, b: { Priority?: number }): number =>
  (a.Priority ?? 0) - (b.Priority ?? 0);

/** The rules of Route 53 Resolver DNS Firewall for one VPC, in the order in which they are tried. */
export function readNameRules(region: string, VpcId: string): Promise<NameRule[]> {
  const resolver = new Route53Resolver({ ...CLIENT_SETTINGS, region });
  return rulesOf(resolver, VpcId).finally(() => resolver.destroy());
}

async function rulesOf(resolver: Route53Resolver, VpcId: string): Promise<NameRule[]> {
  const associations = await itemsOf(
    resolver.paginateListFirewallRuleGroupAssociations({ VpcId }),
    (page) => page.FirewallRuleGroupAssociations,
  );
  const found: NameRule[] = [];
  for (const { FirewallRuleGroupId, Status } of associations.sort(byPriority)) {
    if (Status === 'DELETING') continue;
    const rules = await itemsOf(
      resolver.paginateListFirewallRules({ FirewallRuleGroupId }),
      (page) => page.FirewallRules,
    );
    for (const { FirewallDomainListId, ...rule } of rules.sort(byPriority)) {
      const domains = await itemsOf(
        resolver.paginateListFirewallDomains({ FirewallDomainListId }),
        (page) => page.Domains,
      );
      found.push({
        domains: domains.map((domain) => domain.replace(/\.$/, '')),
        ...(rule.Action === 'BLOCK' && {
          blocksWith: rule.BlockResponse === 'NXDOMAIN' ? 'noSuchName' : 'ok',
        }),
        trustsAliases: rule.FirewallDomainRedirectionAction === 'TRUST_REDIRECTION_DOMAIN',
      });
    }
  }
  return found;
}
