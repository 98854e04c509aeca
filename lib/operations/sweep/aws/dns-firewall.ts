import { itemsOf } from '../../../clients/aws/listing';
import { DNS_FIREWALL_PREFIX } from '../../../model/stored/resource-names';
import type { Clients } from './calls';
import { resolverResources } from './resolver';
import type { Resource, Surroundings, UntaggedPart } from './resource';

export function firewallAssociations(aws: Clients): Promise<Resource[]> {
  return resolverResources(
    aws,
    'DNS firewall association',
    () =>
      itemsOf(aws.resolver.paginateListFirewallRuleGroupAssociations(), (page) =>
        page.FirewallRuleGroupAssociations?.filter(isHoplabs),
      ),
    (id) => aws.resolver.disassociateFirewallRuleGroup({ FirewallRuleGroupAssociationId: id }),
  );
}

export async function firewallGroups(aws: Clients): Promise<Resource[]> {
  const groups = await resolverResources(
    aws,
    'DNS firewall rule group',
    () =>
      itemsOf(aws.resolver.paginateListFirewallRuleGroups(), (page) =>
        page.FirewallRuleGroups?.filter((each) => isHoplabs(each) && each.ShareStatus !== 'SHARED_WITH_ME'),
      ),
    (id) => aws.resolver.deleteFirewallRuleGroup({ FirewallRuleGroupId: id }),
  );
  return groups.map((group) => ({ ...group, parts: (lab) => rulesOf(aws, group.id, lab) }));
}

export function domainLists(aws: Clients): Promise<Resource[]> {
  return resolverResources(
    aws,
    'DNS firewall domain list',
    () =>
      itemsOf(aws.resolver.paginateListFirewallDomainLists(), (page) =>
        page.FirewallDomainLists?.filter(isHoplabs),
      ),
    (id) => aws.resolver.deleteFirewallDomainList({ FirewallDomainListId: id }),
  );
}

/** The tags of AWS's own lists cannot be read, and each other's would take a call. */
function isHoplabs({ Name = '' }: { Name?: string }): boolean {
  return Name.startsWith(DNS_FIREWALL_PREFIX);
}

/** Those for the lab's own lists. The id is the one that Terraform gives a rule. */
async function rulesOf(
  { resolver }: Clients,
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
