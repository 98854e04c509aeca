import { get, mapValues, unique } from '../records';
import type { Party, Path, Plan } from './types';

/** One TCP rule of a security group. */
export interface Rule {
  readonly port: number;
  readonly peer: Exclude<Party, { group: string }>;
  readonly description: string;
}

export interface GroupRules {
  readonly ingress: readonly Rule[];
  readonly egress: readonly Rule[];
}

/** Writes both sides of every path. Rules name ranges, so that no group depends on another. */
export function rulesOf(plan: Plan): Record<string, GroupRules> {
  const rules = mapValues(plan.groups, () => ({ ingress: [] as Rule[], egress: [] as Rule[] }));
  const rule = ({ port, purpose }: Path, direction: 'from' | 'to', party: Party): Rule => ({
    port,
    peer: 'group' in party ? { cidr: get(plan.groups, party.group).cidr } : party,
    description: `${purpose} ${direction} ${labelOf(party)}`,
  });

  for (const path of plan.paths) {
    if ('group' in path.from) get(rules, path.from.group).egress.push(rule(path, 'to', path.to));
    // A rule per client would pass AWS's limit, so the proxy admits the VPC and squid sorts it out.
    const source = path.purpose === 'proxy' ? { cidr: plan.cidr } : path.from;
    if ('group' in path.to) get(rules, path.to.group).ingress.push(rule(path, 'from', source));
  }

  const distinct = (list: Rule[]): Rule[] => unique(list, ({ port, peer }) => `${port} ${labelOf(peer)}`);
  return mapValues(rules, ({ ingress, egress }) => ({
    ingress: distinct(ingress),
    egress: distinct(egress),
  }));
}

function labelOf(party: Party): string {
  if ('group' in party) return party.group;
  return 'cidr' in party ? party.cidr : party.service;
}
