/** Sorts verify's findings by what they are about. */
import { mapValues, partition } from 'es-toolkit';
import { groupBy } from '../../base/lists';
import type { Finding } from '../../lab/findings';
import { STATUS_WORDS } from '../../lab/findings/report';
import { groupOf, ruleCheckName } from '../../model/plan/paths';
import type { Party, Path, Plan } from '../../model/plan/types';
import type { Mark, Result, Status } from './types';

/** From the worst. */
export const STATUSES = ['failed', 'skipped', 'passed'] as const;

export interface Marks {
  readonly ofHost: (id: string) => Mark | undefined;
  readonly ofGroup: (id: string) => Status | undefined;
  readonly ofRule: (path: Path) => Status | undefined;
  readonly results: readonly Result[];
}

export function marksOf({ hosts, existing, groups }: Plan, findings?: readonly Finding[]): Marks {
  if (!findings)
    return { ofHost: () => undefined, ofGroup: () => undefined, ofRule: () => undefined, results: [] };
  const [ofHosts, others] = partition(
    findings,
    ({ place }) => Object.hasOwn(hosts, place) || Object.hasOwn(existing, place),
  );
  const byHost = groupBy(ofHosts, ({ place }) => place);
  // A security group's check is named after it.
  const byCheck = groupBy(others, ({ check }) => check);
  return {
    ofHost: (id) => markOf(byHost.get(id) ?? []),
    ofGroup: (id) => worstOf((byCheck.get(id) ?? []).map(({ status }) => status)),
    ofRule: (path) => {
      if (path.purpose !== 'rule') return undefined;
      const name = ruleCheckName(path);
      const membersOf = (party: Party): readonly string[] => groups[groupOf(party) ?? '']?.members ?? [];
      const statuses = membersOf(path.from)
        .filter((id) => membersOf(path.to).some((other) => other !== id))
        .map((id) => byHost.get(id)?.find(({ check }) => check === name)?.status ?? 'skipped');
      return worstOf(statuses);
    },
    results: [...groupBy(others, ({ place }) => place)].map(([place, own]) => ({
      place,
      checks: mapValues(STATUS_WORDS, (_, status) => checksWith(status, own)),
    })),
  };
}

export function worstOf(statuses: readonly (Status | undefined)[]): Status | undefined {
  return STATUSES.find((status) => statuses.includes(status));
}

/** A host has passed only if it was checked, and no check was left out. */
function markOf(findings: readonly Finding[]): Mark {
  const status = worstOf(findings.map((finding) => finding.status));
  if (!status) return { status: 'skipped', checks: ['not checked'] };
  return { status, checks: status === 'passed' ? [] : checksWith(status, findings) };
}

function checksWith(status: Status, findings: readonly Finding[]): string[] {
  return findings.filter((finding) => finding.status === status).map(({ check }) => check);
}
