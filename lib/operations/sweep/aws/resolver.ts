import type { ResolverRule, ResolverRuleAssociation, Route53Resolver } from '@aws-sdk/client-route53resolver';
import { itemsOf } from '../../../clients/aws/listing';
import { type Clients, unlessGone, untilGone } from './calls';
import type { Listed, Listings, Surroundings, UntaggedPart } from './resource';

/** Resolver lists every kind without its tags, and deletes it in the background. */
export async function resolverResources(
  resolver: Route53Resolver,
  list: () => Promise<{ Id?: string; Arn?: string; Status?: string }[]>,
  remove: (id: string) => Promise<unknown>,
): Promise<Listed[]> {
  const found = (await list()).map(async ({ Id: id = '', Arn, Status }) => ({
    id,
    Tags: await unlessGone(
      itemsOf(resolver.paginateListTagsForResource({ ResourceArn: Arn }), (page) => page.Tags),
    ),
    remove: async () => {
      if (Status !== 'DELETING') await remove(id);
      await untilGone(async () => (await list()).some(({ Id }) => Id === id));
    },
  }));
  return Promise.all(found);
}

/** The tags of AWS's own rules, and of other accounts', cannot be read. */
const isOwn = (rule: ResolverRule): boolean =>
  rule.RuleType === 'FORWARD' && rule.ShareStatus !== 'SHARED_WITH_ME';

export const dnsForwarding = ({ resolver }: Clients): Listings => ({
  'Resolver endpoint': resolverResources(
    resolver,
    () => itemsOf(resolver.paginateListResolverEndpoints(), (page) => page.ResolverEndpoints),
    (id) => resolver.deleteResolverEndpoint({ ResolverEndpointId: id }),
  ),
  'Resolver rule': resolverResources(
    resolver,
    () => itemsOf(resolver.paginateListResolverRules(), (page) => page.ResolverRules?.filter(isOwn)),
    (id) => resolver.deleteResolverRule({ ResolverRuleId: id }),
  ),
});

/** With the lab's own rules, and with those that its file names. */
export async function ruleAssociations(
  resolver: Route53Resolver,
  VPCId: string,
  { ids, plan }: Surroundings,
): Promise<UntaggedPart[]> {
  const list = (): Promise<ResolverRuleAssociation[]> =>
    itemsOf(resolver.paginateListResolverRuleAssociations(), (page) =>
      page.ResolverRuleAssociations?.filter((association) => association.VPCId === VPCId),
    );
  return (await list())
    .filter(
      ({ ResolverRuleId = '' }) =>
        ids.has(ResolverRuleId) || plan.company?.dns.rules.includes(ResolverRuleId),
    )
    .map(({ Id: id = '', ResolverRuleId, Status }) => ({
      kind: 'Resolver rule association',
      id,
      remove: async () => {
        if (Status !== 'DELETING') await resolver.disassociateResolverRule({ ResolverRuleId, VPCId });
        await untilGone(async () => (await list()).some(({ Id }) => Id === id));
      },
    }));
}
