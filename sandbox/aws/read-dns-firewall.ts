import type { FirewallRule, FirewallRuleGroupAssociation } from '@aws-sdk/client-route53resolver';
import { allPages } from '../../lib/clients/aws/pages';
import type { NameRule } from './cloud';
import { askResolver } from './plain-calls';

interface Page {
  readonly $metadata: unknown;
  readonly NextToken?: string;
  readonly [key: string]: unknown;
}

const byPriority = (a: { Priority?: number }, b: { Priority?: number }): number =>
  (a.Priority ?? 0) - (b.Priority ?? 0);

/** The rules of Route 53 Resolver DNS Firewall for one VPC, in the order in which they are tried. */
export async function readNameRules(region: string, VpcId: string): Promise<NameRule[]> {
  const list = <T>(action: string, key: string, input: object): Promise<T[]> =>
    allPages(
      (NextToken) =>
        askResolver<Page>(region, action, {
          ...input,
          NextToken,
        }),
      (page) => page[key] as T[],
    );
  const associations = await list<FirewallRuleGroupAssociation>(
    'ListFirewallRuleGroupAssociations',
    'FirewallRuleGroupAssociations',
    { VpcId },
  );
  const found: NameRule[] = [];
  for (const { FirewallRuleGroupId, Status } of associations.sort(byPriority)) {
    if (Status === 'DELETING') continue;
    const rules = await list<FirewallRule>('ListFirewallRules', 'FirewallRules', { FirewallRuleGroupId });
    for (const { FirewallDomainListId, ...rule } of rules.sort(byPriority)) {
      const domains = await list<string>('ListFirewallDomains', 'Domains', { FirewallDomainListId });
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
