import type { Party, Path, Plan } from './types';

export function groupOf(party: Party): string | undefined {
  return 'group' in party ? party.group : undefined;
}

export function pathsFrom(plan: Pick<Plan, 'paths'>, group: string): Path[] {
  return plan.paths.filter((path) => groupOf(path.from) === group);
}

export function pathsTo(plan: Pick<Plan, 'paths'>, group: string): Path[] {
  return plan.paths.filter((path) => groupOf(path.to) === group);
}
