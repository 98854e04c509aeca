import { mapValues, uniqBy } from 'es-toolkit';
import { get } from '../../base/records';
import { ALLOW_FROM_GROUP, INTERNET, proxyOf, proxyPortFor } from './layout';
import { GROUPS, PROXY } from './names';
import { groupOf } from './paths';
import type { Party, Path, Plan } from './types';

/** Amazon VPC quotas: inbound and outbound rules are counted apart. */
export const RULES_PER_GROUP = 60;

/** One rule of a security group. */
export interface GroupRule {
  readonly protocol: 'tcp' | 'udp';
  readonly port: number;
  readonly lastPort: number;
  readonly peer: { readonly cidr: string } | { readonly service: 's3' } | { readonly group: string };
  readonly description: string;
}

export interface GroupRules {
  readonly ingress: readonly GroupRule[];
  readonly egress: readonly GroupRule[];
}

/** Writes both sides of every path. Rules name ranges, except for a group whose members have none to themselves. */
export function rulesOf(plan: Plan): Record<string, GroupRules> {
  const rules = mapValues(plan.groups, () => ({ ingress: [] as GroupRule[], egress: [] as GroupRule[] }));
  const admitted = new Set(plan.groups[ALLOW_FROM_GROUP]?.admits);
  const rule = (path: Path, direction: 'from' | 'to', party: Party): GroupRule => ({
    protocol: path.udp ? 'udp' : 'tcp',
    port: path.port,
    lastPort: path.lastPort ?? path.port,
    peer: peerOf(plan, party),
    description: `${path.purpose} ${direction} ${Object.values(party).at(-1)}`,
  });

  for (const path of plan.paths.flatMap((whole) => legsOf(plan, whole))) {
    if ('group' in path.from) get(rules, path.from.group).egress.push(rule(path, 'to', path.to));
    if (!('group' in path.to)) continue;
    const isMoved = path.purpose === 'ssh' && 'cidr' in path.from && admitted.has(path.from.cidr);
    get(rules, isMoved ? ALLOW_FROM_GROUP : path.to.group).ingress.push(
      rule(path, 'from', sourceOf(plan, path)),
    );
  }

  const distinct = (list: GroupRule[]): GroupRule[] =>
    uniqBy(list, (each) => JSON.stringify({ ...each, description: '' }));
  return mapValues(rules, ({ ingress, egress }) => ({
    ingress: distinct(ingress),
    egress: distinct(egress),
  }));
}

/** Moves the rules for `allowFrom` to their own group, if some group would otherwise have too many. */
export function withRoomFor(allowFrom: readonly string[], plan: Plan): Plan {
  const group = plan.groups[ALLOW_FROM_GROUP];
  if (!group || Object.values(rulesOf(plan)).every(({ ingress }) => ingress.length <= RULES_PER_GROUP))
    return plan;
  return { ...plan, groups: { ...plan.groups, [group.id]: { ...group, admits: allowFrom } } };
}

/** A rule per client would pass AWS's limit, so the proxy and the registry admit the VPC and sort it out themselves. */
function sourceOf(plan: Plan, { from, purpose, port }: Path): Party {
  // A service's port takes no password, and no group of the lab's keeps OpenShift's machines from calling it.
  if (plan.openshift && purpose === 'proxy' && port !== plan.proxy?.port) return from;
  const isShared = (purpose === 'proxy' || purpose === 'registry') && groupOf(from) !== GROUPS.balancer;
  return isShared ? { cidr: plan.cidr } : from;
}

/** A path through squid is two connections. */
function legsOf(plan: Plan, path: Path): Path[] {
  if (!path.throughProxy) return [path];
  const proxy = proxyOf(plan);
  const port = proxyPortFor(proxy, path.purpose);
  const front = plan.egress === 'privatelink' ? GROUPS.proxyEndpoint : PROXY;
  const to = 'domain' in path.to ? { cidr: INTERNET[proxy.exit], ...path.to } : path.to;
  return [
    { from: path.from, to: { group: front }, port, purpose: 'group' in path.from ? 'proxy' : path.purpose },
    { ...path, from: { group: PROXY }, to },
  ];
}

function peerOf(plan: Plan, party: Party): GroupRule['peer'] {
  if ('group' in party) {
    const { cidr, members } = get(plan.groups, party.group);
    return members ? party : { cidr };
  }
  if ('cidr' in party) return { cidr: party.cidr };
  return 'domain' in party ? { cidr: INTERNET.ipv4 } : party;
}
