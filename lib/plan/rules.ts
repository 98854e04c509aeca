import { get, mapValues, unique } from '../records';
import { PROXY } from './names';
import type { Party, Path, Plan } from './types';

/** One rule of a security group. */
export interface Rule {
  readonly protocol: 'tcp' | 'udp';
  readonly port: number;
  readonly lastPort: number;
  readonly peer: { readonly cidr: string } | { readonly service: 's3' };
  readonly description: string;
}

export interface GroupRules {
  readonly ingress: readonly Rule[];
  readonly egress: readonly Rule[];
}

/** Writes both sides of every path. Rules name ranges, so that no group depends on another. */
export function rulesOf(plan: Plan): Record<string, GroupRules> {
  const rules = mapValues(plan.groups, () => ({ ingress: [] as Rule[], egress: [] as Rule[] }));
  const rule = (path: Path, direction: 'from' | 'to', party: Party): Rule => ({
    protocol: path.udp ? 'udp' : 'tcp',
    port: path.port,
    lastPort: path.lastPort ?? path.port,
    peer: peerOf(plan, party),
    description: `${path.purpose} ${direction} ${Object.values(party).join()}`,
  });

  for (const path of plan.paths.flatMap((whole) => legsOf(plan, whole))) {
    if ('group' in path.from) get(rules, path.from.group).egress.push(rule(path, 'to', path.to));
    // A rule per client would pass AWS's limit, so the proxy admits the VPC and squid sorts it out.
    const source = path.purpose === 'proxy' ? { cidr: plan.cidr } : path.from;
    if ('group' in path.to) get(rules, path.to.group).ingress.push(rule(path, 'from', source));
  }

  const distinct = (list: Rule[]): Rule[] =>
    unique(list, (each) => JSON.stringify({ ...each, description: '' }));
  return mapValues(rules, ({ ingress, egress }) => ({
    ingress: distinct(ingress),
    egress: distinct(egress),
  }));
}

/** A path through squid is two connections. */
function legsOf(plan: Plan, path: Path): Path[] {
  if (!path.throughProxy) return [path];
  const proxy = { group: PROXY };
  const purpose = 'group' in path.from ? 'proxy' : path.purpose;
  return [
    { from: path.from, to: proxy, port: plan.proxy.port, purpose },
    { ...path, from: proxy },
  ];
}

function peerOf(plan: Plan, party: Party): Rule['peer'] {
  if ('group' in party) return { cidr: get(plan.groups, party.group).cidr };
  return 'domain' in party ? { cidr: '0.0.0.0/0' } : party;
}
