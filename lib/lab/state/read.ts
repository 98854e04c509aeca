import type { StackPart } from '../../model/plan/names';
import type { CheckResult } from '../../model/stored/queries';
import { STATE_NAMES } from '../../model/stored/state-names';
import type { BackendState, BucketState, StatePlace } from '../../model/stored/state-place';
import { pullState } from './backend';
import { faultInBlocks } from './blocks';
import { readObject } from './bucket';
import { readIdleState, readLocalState } from './local';
import { malformedState, parseState, type State } from './parse';
import { statePlaceOf } from './place';
import { stackState } from './stacks';

export { holdsResources, type State } from './parse';

/**
 * Empty if the stack has never been deployed. Throws if the state is damaged. `lab` is a lab's full name.
 * `isIdle` says that the run which holds the lock is not writing, because it is still planning.
 */
export async function readState(
  lab: string,
  part: StackPart,
  place: StatePlace = statePlaceOf(lab),
  { isIdle = false } = {},
): Promise<State> {
  const at = stackState(lab, part, place);
  const state = at.kind === 'file' ? (isIdle ? readIdleState : readLocalState)(at) : await download(at);
  const fault = faultInBlocks(state);
  if (fault) throw malformedState(at, fault);
  return state;
}

async function download(at: BucketState | BackendState): Promise<State> {
  const json =
    at.kind === 'object' ? await readObject(at.bucket, at.key) : (await pullState(at)) || undefined;
  return json === undefined ? {} : parseState(json, at);
}

/** One attribute of each instance of a block, by its key. */
export function attributesIn<T>(
  state: State,
  type: string,
  name: string,
  attribute: string,
): Record<string, T> {
  return Object.fromEntries(
    (state.resources ?? [])
      .filter((resource) => resource.module === undefined && resource.type === type && resource.name === name)
      .flatMap((resource) => resource.instances)
      .map((instance) => [instance.index_key ?? '', instance.attributes[attribute] as T]),
  );
}

/** The JSON that each instance of a `terraform_data` block keeps in its input. */
export function inputsIn<T>(state: State, name: string): T[] {
  const inputs = attributesIn<{ value: { json: string } }>(state, 'terraform_data', name, 'input');
  return Object.values(inputs).map(({ value }) => JSON.parse(value.json) as T);
}

/** Empty for a state that 0.1.0 wrote. */
export function lastCheck(state: State): Partial<CheckResult> {
  return attributesIn<CheckResult | null>(state, 'external', STATE_NAMES.stateCheck, 'result')[''] ?? {};
}
