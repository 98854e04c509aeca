/** What decides whether a step must run again. */
import { createHash, scryptSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { mapValues, uniq } from 'es-toolkit';
import { get, sortedEntries } from '../../base/records';
import { filesOf } from '../../clients/ansible/playbook-files';
import type { Plan } from '../../model/plan/types';
import type { ProvisionStep } from '../../model/settings/types';
import { readSecrets } from './secrets';

const sha256 = (data: string | Buffer): string => createHash('sha256').update(data).digest('hex');

/** By contents, and by names from the step's own file, so that another checkout or a move changes nothing. */
function filesDigest({ kind, file, varsJson = '' }: ProvisionStep): string {
  const files = kind === 'playbook' ? filesOf(file, varsJson) : [file];
  return sha256(JSON.stringify(files.map((each) => [relative(file, each), sha256(readFileSync(each))])));
}

/** It is kept in state and on nodes, so it is salted, and slow to guess from. */
function secretsDigest(secrets: Readonly<Record<string, string>>, labId: string): string {
  const entries = sortedEntries(secrets);
  return entries.length > 0 ? scryptSync(JSON.stringify(entries), labId, 16).toString('hex') : '';
}

/**
 * `CheckResult.provision`, for a plan. What cannot be read counts as unchanged, so that a diff or a destroy needs no
 * secret. The step says what is wrong once it runs.
 */
export function surveyInputs(
  lists: Readonly<Record<string, readonly ProvisionStep[]>>,
  labId: string,
  lastJson = '{}',
): string {
  const last = JSON.parse(lastJson) as Record<string, Record<string, string> | undefined>;
  const parts = {
    files: filesDigest,
    secrets: (step: ProvisionStep): string => secretsDigest(readSecrets(step), labId),
  };
  return JSON.stringify(
    mapValues(lists, (steps, tenant) =>
      mapValues(parts, (digest, part) => {
        try {
          return sha256(steps.map(digest).join());
        } catch {
          return last[tenant]?.[part] ?? '';
        }
      }),
    ),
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
    const common = [step.kind, filesDigest(step), step.varsJson, secretsDigest(secretValues, id), others];
    const marks = step.hosts.map((host): [string, string] => {
      const form = sha256(JSON.stringify([host, factsOf(host), common]));
      repeats.set(form, (repeats.get(form) ?? 0) + 1);
      return [host, `${form}-${repeats.get(form)}`];
    });
    return { ...step, secretValues, marks: Object.fromEntries(marks) };
  });
}
