import { itemsOf } from '../../../clients/aws/listing';
import { DNS_FIREWALL_PREFIX } from '../../../model/stored/resource-names';
import { type Clients, untilGone } from './calls';
import { tagsAt } from './resolver';
import type { Resource, Surroundings, UntaggedPart } from './resource';

export async function firewallAssociations(aws: Clients): Promise<Resource[]> {
  const found = await itemsOf(aws.resolver.paginateListFirewallRuleGroupAssociations(), (page) =>
    page.FirewallRuleGroupAssociations?.filter(isHoplabs),
  );
  return Promise.all(
    found.map(async ({ Id: id = '', Arn, Status }): Promise<Resource> => {
      const which = { FirewallRuleGroupAssociationId: id };
      return {
        kind: 'DNS firewall association',
        id,
        tags: await tagsAt(aws, Arn),
        remove: async () => {
          if (Status !== 'DELETING') await aws.resolver.disassociateFirewallRuleGroup(which);
          await untilGone(() => aws.resolver.getFirewallRuleGroupAssociation(which).then(Boolean));
        },
      };
    }),
  );
}

export async function firewallGroups(aws: Clients): Promise<Resource[]> {
  const found = await itemsOf(aws.resolver.paginateListFirewallRuleGroups(), (page) =>
    page.FirewallRuleGroups?.filter((each) => isHoplabs(each) && each.ShareStatus !== 'SHARED_WITH_ME'),
  );
  return Promise.all(
    found.map(async ({ Id: id = '', Arn }): Promise<Resource> => {
      const which = { FirewallRuleGroupId: id };
      return {
        kind: 'DNS firewall rule group',
        id,
        tags: await tagsAt(aws, Arn),
        parts: (lab) => rulesOf(aws, id, lab),
        remove: async () => {
          await aws.resolver.deleteFirewallRuleGroup(which);
          await untilGone(() => aws.resolver.getFirewallRuleGroup(which).then(Boolean));
        },
      };
    }),
  );
}

export async function domainLists(aws: Clients): Promise<Resource[]> {
  const found = await itemsOf(aws.resolver.paginateListFirewallDomainLists(), (page) =>
    page.FirewallDomainLists?.filter(isHoplabs),
  );
  return Promise.all(
    found.map(async ({ Id: id = '', Arn }): Promise<Resource> => {
      const which = { FirewallDomainListId: id };
      return {
        kind: 'DNS firewall domain list',
        id,
        tags: await tagsAt(aws, Arn),
        remove: async () => {
          await aws.resolver.deleteFirewallDomainList(which);
          await untilGone(() => aws.resolver.getFirewallDomainList(which).then(Boolean));
        },
      };
    }),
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
