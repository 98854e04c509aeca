import type { ResolverRule, ResolverRuleAssociation } from '@aws-sdk/client-route53resolver';
import { itemsOf } from '../../../clients/aws/listing';
import { type Clients, unlessGone, untilGone } from './calls';
import {
  type Resource,
  type ResourceKind,
  type Surroundings,
  tagsFromList,
  type UntaggedPart,
} from './resource';

interface Listed {
  readonly Id?: string;
  readonly Arn?: string;
  readonly Status?: string;
}

/** Resolver lists every kind without its tags, and deletes it in the background. */
export async function resolverResources(
  { resolver }: Clients,
  kind: ResourceKind,
  list: () => Promise<Listed[]>,
  remove: (id: string) => Promise<unknown>,
): Promise<Resource[]> {
  const found = (await list()).map(async ({ Id: id = '', Arn, Status }): Promise<Resource> => {
    const tags = itemsOf(resolver.paginateListTagsForResource({ ResourceArn: Arn }), (page) => page.Tags);
    return {
      kind,
      id,
      tags: tagsFromList(await unlessGone(tags)),
      remove: async () => {
        if (Status !== 'DELETING') await remove(id);
        await untilGone(async () => (await list()).some(({ Id }) => Id === id));
      },
    };
  });
  return Promise.all(found);
}

export function resolverEndpoints(aws: Clients): Promise<Resource[]> {
  return resolverResources(
    aws,
    'Resolver endpoint',
    () => itemsOf(aws.resolver.paginateListResolverEndpoints(), (page) => page.ResolverEndpoints),
    (id) => aws.resolver.deleteResolverEndpoint({ ResolverEndpointId: id }),
  );
}

export function resolverRules(aws: Clients): Promise<Resource[]> {
  // The tags of AWS's own rules, and of other accounts', cannot be read.
  const isOwn = (rule: ResolverRule): boolean =>
    rule.RuleType === 'FORWARD' && rule.ShareStatus !== 'SHARED_WITH_ME';
  return resolverResources(
    aws,
    'Resolver rule',
    () => itemsOf(aws.resolver.paginateListResolverRules(), (page) => page.ResolverRules?.filter(isOwn)),
    (id) => aws.resolver.deleteResolverRule({ ResolverRuleId: id }),
  );
}

/** With the lab's own rules, and with those that its file names. */
export async function ruleAssociations(
  { resolver }: Clients,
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
