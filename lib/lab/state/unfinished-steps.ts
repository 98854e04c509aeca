/**
 * Terraform records a step before its provisioner runs, and taints it only afterwards. A run that is killed can
 * therefore leave a step that looks finished. Only `verify`, which follows these steps, proves that they were.
 */
import type { CheckResult } from '../../model/stored/queries';
import { STATE_NAMES, VERIFIED_STEPS } from '../../model/stored/state-names';
import { lastCheck, type State } from './read';

interface StepRun {
  /** The block's name and the instance's key, as in `enrol/org1/web1`. */
  readonly name: string;
  readonly id: string;
  readonly isTainted: boolean;
}

function runsIn({ resources = [] }: State, blocks: readonly string[]): StepRun[] {
  return resources
    .filter(({ module, type, name }) => !module && type === 'terraform_data' && blocks.includes(name))
    .flatMap(({ name, instances }) =>
      instances.map(({ index_key, status, attributes }) => ({
        name: `${name}/${index_key}`,
        id: String(attributes.id),
        isTainted: status === 'tainted',
      })),
    );
}

/** For each step that a deploy was once cut off in, the id of that run. A new id makes the step run again. */
function rerunsIn(state: State): Record<string, string> {
  const last = lastCheck(state);
  const known = new Set(last.stepRuns?.split(' '));
  const ofLastDeploy = (blocks: readonly string[]): StepRun[] =>
    runsIn(state, blocks).filter(({ id }) => !known.has(id));
  const begun = ofLastDeploy(VERIFIED_STEPS);
  // A tainted step shows that Terraform lived to record how its steps ended.
  const isRecorded = ofLastDeploy([STATE_NAMES.verify]).length > 0 || begun.some((run) => run.isTainted);
  return {
    ...(JSON.parse(last.reruns ?? '{}') as Record<string, string>),
    ...Object.fromEntries(isRecorded ? [] : begun.map(({ name, id }) => [name, id])),
  };
}

/** The steps that surely ran to their end, named as in `enrol/org1/web1`. */
export function finishedSteps(state: State): string[] {
  const reruns = rerunsIn(state);
  return runsIn(state, VERIFIED_STEPS)
    .filter(({ name, id, isTainted }) => !isTainted && reruns[name] !== id)
    .map(({ name }) => name);
}

/** The steps in `undone`, by their blocks' names, run again too. */
export function checkSteps(
  state: State,
  undone: readonly string[] = [],
): Pick<CheckResult, 'stepRuns' | 'reruns'> {
  const runs = runsIn(state, [...VERIFIED_STEPS, STATE_NAMES.verify]);
  const reruns = {
    ...rerunsIn(state),
    ...Object.fromEntries(runsIn(state, undone).map(({ name, id }) => [name, id])),
  };
  return { stepRuns: runs.map(({ id }) => id).join(' '), reruns: JSON.stringify(reruns) };
}
