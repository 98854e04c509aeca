import { messageOf } from '../../../base/errors';
import type { Candidate, Failure } from '../../../lab/findings/candidates';
import { LAB_TAG, splitLabName, STATE_TAG } from '../../../model/plan/names';
import type { Plan } from '../../../model/plan/types';
import { type Clients, unlessGone } from './calls';
import { domainLists, firewallAssociations, firewallGroups } from './dns-firewall';
import { instances, volumes } from './hosts';
import { egressGateways, gateways, groups, subnets, vpcs } from './network';
import { balancers, endpoints, endpointServices, targetGroups } from './private-link';
import { resolverEndpoints, resolverRules } from './resolver';
import { isRecordedIn, type Resource, type UntaggedPart } from './resource';
import { rolesAndProfiles } from './roles';
import { attachments, peerings, routeTables } from './routing';
import { zones } from './zones';

const cannotList = (what: string): string => `Cannot list ${what}`;

/** What is tagged for one lab, or for any lab of its environment. A kind that cannot be listed adds a failure. */
export async function scanAws(
  aws: Clients,
  lab: string,
  scope: 'lab' | 'environment',
  failures: Failure[],
): Promise<Resource[]> {
  const { environment } = splitLabName(lab);
  const isWanted = (name = ''): boolean =>
    scope === 'lab' ? name === lab : splitLabName(name).environment === environment;
  // It only narrows the lists.
  const filters = [
    { Name: `tag:${LAB_TAG}`, Values: scope === 'lab' ? [lab] : [environment, `${environment}--*`] },
  ];
  const ownVpcs = vpcs(aws, filters);
  const lists = {
    instances: instances(aws, filters),
    volumes: volumes(aws, filters),
    VPCs: ownVpcs,
    subnets: subnets(aws, filters),
    'security groups': groups(aws, filters),
    'internet gateways': gateways(aws, filters),
    'egress-only gateways': egressGateways(aws),
    'route tables': routeTables(aws, filters),
    'peering connections': peerings(aws),
    'transit gateway attachments': attachments(aws),
    endpoints: endpoints(aws),
    'endpoint services': endpointServices(aws),
    'load balancers': balancers(aws),
    'target groups': targetGroups(aws),
    'Resolver endpoints': resolverEndpoints(aws),
    'Resolver rules': resolverRules(aws),
    'DNS firewall associations': firewallAssociations(aws),
    'DNS firewall rule groups': firewallGroups(aws),
    'DNS firewall domain lists': domainLists(aws),
    'hosted zones': zones(aws, isWanted, ownVpcs),
    roles: rolesAndProfiles(aws),
  };
  const found = await Promise.all(
    Object.entries(lists).map(([what, list]) => orFailure(what, list, failures)),
  );
  return found.flat().filter(({ tags }) => isWanted(tags[LAB_TAG]));
}

/** Whether `scanAws` could not list the VPCs. */
export function missedVpcs(failures: readonly Failure[]): boolean {
  return failures.some(({ message }) => message.startsWith(cannotList('VPCs')));
}

/** One lab's resources with their parts, and its namesakes'. */
export async function awsCandidates(
  plan: Plan,
  resources: readonly Resource[],
  own: readonly Resource[],
  recorded: ReadonlySet<string>,
  failures: Failure[],
): Promise<Candidate[]> {
  const ids = new Set(own.map(({ id }) => id));
  const item = (part: UntaggedPart, name?: string): Candidate => {
    const { kind, id, remove } = part;
    return {
      system: 'AWS',
      kind,
      id,
      name,
      remove,
      status: isRecordedIn(recorded, part) ? 'recorded' : 'stray',
    };
  };
  const parts = await Promise.all(
    own.map((resource) => {
      const { kind, id, parts } = resource;
      const list = unlessGone(
        Promise.resolve(parts?.({ ids, plan, isStray: !isRecordedIn(recorded, resource) })),
      );
      return orFailure(`what is in the ${kind} ${id}`, list, failures);
    }),
  );
  const tagged = resources
    .filter(({ tags, isIncidental }) => tags[LAB_TAG] === plan.lab && !isIncidental)
    .map((resource): Candidate => {
      const { Name, [STATE_TAG]: place = 'unknown' } = resource.tags;
      return own.includes(resource)
        ? item(resource, Name)
        : { ...item(resource, `state: ${place}`), status: 'namesake' };
    });
  return [...tagged, ...parts.flat().map((part) => item(part))];
}

async function orFailure<T>(what: string, list: Promise<T[] | undefined>, failures: Failure[]): Promise<T[]> {
  try {
    return (await list) ?? [];
  } catch (error) {
    const remedy = 'check your connection and your permissions, then run this again';
    failures.push({
      system: 'AWS',
      message: `${cannotList(what)}: ${messageOf(error)}\n  Remedy: ${remedy}`,
    });
    return [];
  }
}
