import { ruleNameOf } from './names';
import type { Host, Party, Path, Plan } from './types';

export function groupOf(party: Party): string | undefined {
  return 'group' in party ? party.group : undefined;
}

export function pathsFrom(plan: Pick<Plan, 'paths'>, group: string): Path[] {
  return plan.paths.filter((path) => groupOf(path.from) === group);
}

export function pathsTo(plan: Pick<Plan, 'paths'>, group: string): Path[] {
  return plan.paths.filter((path) => groupOf(path.to) === group);
}

/** The groups that a node is in because a rule names it. */
export function ruleGroupsOf({ groups }: Pick<Plan, 'groups'>, host: string): string[] {
  return Object.values(groups)
    .filter(({ members }) => members?.includes(host))
    .map(({ id }) => id);
}

/** All that may reach one host, by its own group or by a rule. */
export function pathsToHost(plan: Pick<Plan, 'groups' | 'paths'>, host: Pick<Host, 'id' | 'group'>): Path[] {
  return [host.group, ...ruleGroupsOf(plan, host.id)].flatMap((group) => pathsTo(plan, group));
}

/** Such as `8080`, `9000-9010` or `8125/udp`. */
export function portsOf({ port, lastPort, udp }: Pick<Path, 'port' | 'lastPort' | 'udp'>): string {
  return `${port}${lastPort === undefined ? '' : `-${lastPort}`}${udp ? '/udp' : ''}`;
}

/** What `verify` calls its check of the rules from one name to another. */
export function ruleCheckName({ from, to }: Path): string {
  return `rule ${ruleNameOf(groupOf(from) ?? '')} to ${ruleNameOf(groupOf(to) ?? '')}`;
}
