/** What decides whether a step must run again. */
import { createHash, scryptSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { attempt, mapValues, uniq } from 'es-toolkit';
import { get, sortedEntries } from '../../base/records';
import { filesOf } from '../../clients/ansible/playbook-files';
import type { Plan } from '../../model/plan/types';
import { sourcesOf, type StepSources } from '../../model/plan/user-code';
import type { ProvisionStep } from '../../model/settings/types';
import { readSecrets } from './secrets';

const sha256 = (data: string | Buffer): string => createHash('sha256').update(data).digest('hex');

/** By contents, and by names from the step's own file, so that another checkout or a move changes nothing. */
function filesDigest({ kind, file, variables }: StepSources): string {
  const files = kind === 'playbook' ? filesOf(file, variables) : [file];
  return sha256(JSON.stringify(files.map((each) => [relative(file, each), sha256(readFileSync(each))])));
}

/** It is kept in state and on nodes, so it is salted, and slow to guess from. */
function secretsDigest(secrets: Readonly<Record<string, string>>, labId: string): string {
  const entries = sortedEntries(secrets);
  return entries.length > 0 ? scryptSync(JSON.stringify(entries), labId, 16).toString('hex') : '';
}

/** `CheckResult.provision`, for a plan. It never fails, so that no diff or destroy is stopped. The step says what is wrong. */
export function surveyInputs(
  lists: Readonly<Record<string, readonly StepSources[]>>,
  labId: string,
  lastJson = '{}',
  ranByHandAt = 0,
): string {
  const last = JSON.parse(lastJson) as Record<string, { secrets: string; byHand: number } | undefined>;
  return JSON.stringify(
    mapValues(lists, (steps, tenant) => {
      const digestOf = (part: (step: StepSources) => string): string | null =>
        attempt(() => sha256(steps.map(part).join()))[1];
      return {
        files: digestOf(filesDigest) ?? 'unreadable',
        // A secret that this plan is not given counts as unchanged.
        secrets: digestOf((step) => secretsDigest(readSecrets(step), labId)) ?? last[tenant]?.secrets ?? '',
        byHand: Math.max(ranByHandAt, last[tenant]?.byHand ?? 0),
      };
    }),
  );
}

/** A step that is ready to run. */
export interface MarkedStep extends ProvisionStep {
  readonly secretValues: Readonly<Record<string, string>>;
  /** What each of its hosts keeps once it has run the step in this form. */
  readonly marks: Readonly<Record<string, string>>;
}

/** No mark depends on a step's place in the list, or on how many nodes a count has. */
export function markSteps({ hosts, id = '' }: Plan, steps: readonly ProvisionStep[]): MarkedStep[] {
  const factsOf = (host: string): string =>
    JSON.stringify([get(hosts, host).groups, get(hosts, host).varsJson]);
  const repeats = new Map<string, number>();
  return steps.map((step) => {
    const secretValues = readSecrets(step);
    // A play can read the variables of its other hosts too.
    const others = step.kind === 'playbook' ? uniq(step.hosts.map(factsOf)).sort() : [];
    const common = [
      step.kind,
      filesDigest(sourcesOf({ hosts }, step)),
      step.varsJson,
      secretsDigest(secretValues, id),
      others,
    ];
    const marks = step.hosts.map((host): [string, string] => {
      const form = sha256(JSON.stringify([host, factsOf(host), common]));
      repeats.set(form, (repeats.get(form) ?? 0) + 1);
      return [host, `${form}-${repeats.get(form)}`];
    });
    return { ...step, secretValues, marks: Object.fromEntries(marks) };
  });
}
