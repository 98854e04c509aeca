import type {
  ResolverEndpoint,
  ResolverRule,
  ResolverRuleAssociation,
} from '@aws-sdk/client-route53resolver';
import { itemsOf } from '../../../clients/aws/listing';
import { type Clients, unlessGone, untilGone } from './calls';
import { type Resource, type Surroundings, type Tags, tagsFromList, type UntaggedPart } from './resource';

export async function resolverEndpoints(aws: Clients): Promise<Resource[]> {
  const list = (): Promise<ResolverEndpoint[]> =>
    itemsOf(aws.resolver.paginateListResolverEndpoints(), (page) => page.ResolverEndpoints);
  return Promise.all(
    (await list()).map(async ({ Id: id = '', Arn, Status }): Promise<Resource> => ({
      kind: 'Resolver endpoint',
      id,
      tags: await tagsAt(aws, Arn),
      remove: async () => {
        if (Status !== 'DELETING') await aws.resolver.deleteResolverEndpoint({ ResolverEndpointId: id });
        await untilGone(async () => (await list()).some(({ Id }) => Id === id));
      },
    })),
  );
}

export async function resolverRules(aws: Clients): Promise<Resource[]> {
  // The tags of AWS's own rules, and of other accounts', cannot be read.
  const list = (): Promise<ResolverRule[]> =>
    itemsOf(aws.resolver.paginateListResolverRules(), (page) =>
      page.ResolverRules?.filter(
        (rule) => rule.RuleType === 'FORWARD' && rule.ShareStatus !== 'SHARED_WITH_ME',
      ),
    );
  return Promise.all(
    (await list()).map(async ({ Id: id = '', Arn, Status }): Promise<Resource> => ({
      kind: 'Resolver rule',
      id,
      tags: await tagsAt(aws, Arn),
      remove: async () => {
        if (Status !== 'DELETING') await aws.resolver.deleteResolverRule({ ResolverRuleId: id });
        await untilGone(async () => (await list()).some(({ Id }) => Id === id));
      },
    })),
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

export async function tagsAt({ resolver }: Clients, ResourceArn: string | undefined): Promise<Tags> {
  const tags = itemsOf(resolver.paginateListTagsForResource({ ResourceArn }), (page) => page.Tags);
  return tagsFromList(await unlessGone(tags));
}
