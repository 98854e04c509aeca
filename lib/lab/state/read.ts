import { stackName } from '../../model/plan/names';
import { stateKey, type StatePlace } from '../../model/stored/state-place';
import { faultInBlocks } from './blocks';
import { readObject } from './bucket';
import { readIdleState, readLocalState } from './local';
import { malformedState, parseState, type State } from './parse';
import { statePlaceOf } from './place';

export { holdsResources, type State } from './parse';

/**
 * Empty if the stack has never been deployed. Throws if the state is damaged. `lab` is a lab's full name.
 * `isIdle` says that the run which holds the lock is not writing, because it is still planning.
 */
export async function readState(
  lab: string,
  part: 'lab' | 'cluster',
  place: StatePlace = statePlaceOf(lab),
  { isIdle = false } = {},
): Promise<State> {
  const stack = stackName(lab, part);
  let state: State;
  if (place === 'local') {
    state = isIdle ? readIdleState(stack) : readLocalState(stack);
  } else {
    const json = await readObject(place, stateKey(place, stack));
    state = json === undefined ? {} : parseState(json, place, stack);
  }
  const fault = faultInBlocks(state);
  if (fault) throw malformedState(place, stack, fault);
  return state;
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
