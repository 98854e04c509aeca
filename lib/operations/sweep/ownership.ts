import { findLabId } from '../../lab/state/lab-id';
import type { State } from '../../lab/state/read';
import { LAB_TAG, labMark, STATE_TAG } from '../../model/plan/names';
import type { Plan } from '../../model/plan/types';
import { type StatePlace, stateTag } from '../../model/stored/state-place';
import { isRecordedIn, type Resource } from './aws/resource';
import { recordedIds } from './recorded';

/** What tells a lab's things from those of another lab of the same name. */
export interface Ownership {
  readonly lab: string;
  /** Left out if the lab has had no run since 0.1.0. */
  readonly id?: string;
  /** The value of `hoplab:state` on its resources. Left out if no value is the lab's alone. */
  readonly tag?: string;
  readonly recorded: ReadonlySet<string>;
}

/** `state` is the lab stack's. `claim` is a value of `hoplab:state` that the user says is this lab's. */
export async function ownershipOf(
  lab: string,
  place: StatePlace,
  state: State,
  claim?: string,
): Promise<Ownership> {
  const id = claim?.split(':')[1] ?? (await findLabId(lab, place, state));
  // 0.1.0 tagged every lab with local state as `local`, so that value proves nothing.
  const tag = place === 'local' && id === undefined ? undefined : stateTag(place, id);
  return { lab, id, tag: claim ?? tag, recorded: recordedIds(state) };
}

/** What a lab's state records is its own, whatever the tag says: the state may have moved since the last deploy. */
export function ownResources({ lab, tag, recorded }: Ownership, resources: readonly Resource[]): Resource[] {
  return resources.filter(
    (each) =>
      each.tags[LAB_TAG] === lab &&
      ((tag !== undefined && each.tags[STATE_TAG] === tag) || isRecordedIn(recorded, each)),
  );
}

export function markOf(plan: Plan, account: string, { id }: Ownership): string {
  return labMark({ ...plan, id }, account);
}
