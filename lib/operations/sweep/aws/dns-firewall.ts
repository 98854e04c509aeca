import type { Route53Resolver } from '@aws-sdk/client-route53resolver';
import { itemsOf } from '../../../clients/aws/listing';
import { DNS_FIREWALL_PREFIX } from '../../../model/stored/resource-names';
import type { Clients } from './calls';
import { resolverResources } from './resolver';
import type { Listings, Surroundings, UntaggedPart } from './resource';

export const dnsFirewall = ({ resolver }: Clients): Listings => ({
  'DNS firewall association': resolverResources(
    resolver,
    () =>
      itemsOf(resolver.paginateListFirewallRuleGroupAssociations(), (page) =>
        page.FirewallRuleGroupAssociations?.filter(isHoplabs),
      ),
    (id) => resolver.disassociateFirewallRuleGroup({ FirewallRuleGroupAssociationId: id }),
  ),
  'DNS firewall rule group': resolverResources(
    resolver,
    () =>
      itemsOf(resolver.paginateListFirewallRuleGroups(), (page) =>
        page.FirewallRuleGroups?.filter((each) => isHoplabs(each) && each.ShareStatus !== 'SHARED_WITH_ME'),
      ),
    (id) => resolver.deleteFirewallRuleGroup({ FirewallRuleGroupId: id }),
  ).then((groups) => groups.map((group) => ({ ...group, parts: (lab) => rulesOf(resolver, group.id, lab) }))),
  'DNS firewall domain list': resolverResources(
    resolver,
    () =>
      itemsOf(resolver.paginateListFirewallDomainLists(), (page) =>
        page.FirewallDomainLists?.filter(isHoplabs),
      ),
    (id) => resolver.deleteFirewallDomainList({ FirewallDomainListId: id }),
  ),
});

/** The tags of AWS's own lists cannot be read, and each other's would take a call. */
function isHoplabs({ Name = '' }: { Name?: string }): boolean {
  return Name.startsWith(DNS_FIREWALL_PREFIX);
}

/** Those for the lab's own lists. The id is the one that Terraform gives a rule. */
async function rulesOf(
  resolver: Route53Resolver,
  FirewallRuleGroupId: string,
  { ids }: Surroundings,
): Promise<UntaggedPart[]> {
  const rules = await itemsOf(resolver.paginateListFirewallRules({ FirewallRuleGroupId }), (page) =>
    page.FirewallRules?.filter(({ FirewallDomainListId = '' }) => ids.has(FirewallDomainListId)),
  );
  return rules.map(({ FirewallDomainListId }) => ({
    kind: 'DNS firewall rule',
    id: `${FirewallRuleGroupId}:${FirewallDomainListId}`,
    remove: () => resolver.deleteFirewallRule({ FirewallRuleGroupId, FirewallDomainListId }),
  }));
}
