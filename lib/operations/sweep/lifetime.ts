import { uniq } from 'es-toolkit';
import { labNameOf } from '../../environment/instance';
import { LAB_TAG, LIFETIME_TAG, PROTECTED_TAG, STATE_TAG } from '../../model/plan/names';
import { placeName, type StatePlace } from '../../model/stored/state-place';
import { isRecordedIn, type Resource } from './aws/resource';
import { ownershipOf, ownResources } from './ownership';
import { readStates } from './recorded';

export interface ExpiredLab {
  readonly lab: string;
  readonly madeAt: string;
  readonly expiredAt: string;
}

const HOUR_MS = 3_600_000;

/** Of the labs whose state is in `place`. A protected lab never expires. */
export async function expiredLabs(
  resources: readonly Resource[],
  place: StatePlace,
  claim?: string,
): Promise<ExpiredLab[]> {
  const here = resources.filter(
    ({ tags }) => tags[STATE_TAG]?.replace(/^local:.*/, 'local') === placeName(place),
  );
  const labs = uniq(here.filter(({ tags }) => tags[LIFETIME_TAG]).map(({ tags }) => tags[LAB_TAG] ?? ''));
  const found = labs
    // Anyone may have written the tag, and it becomes a part of a path.
    .filter((lab) => !lab.includes('--') || labNameOf(lab) === lab)
    .sort()
    .map(async (lab): Promise<ExpiredLab[]> => {
      const ownership = await ownershipOf(lab, place, (await readStates(lab, place)).lab, claim);
      const own = ownResources(ownership, here);
      if (own.some(({ tags, isIncidental }) => !isIncidental && tags[PROTECTED_TAG] === 'true')) return [];
      // A stray of an earlier lab must not date the one that stands now.
      const ids = ownership.recorded;
      const recorded = own.filter((resource) => isRecordedIn(ids, resource));
      const current = ids.size > 0 ? recorded : own;
      const made = Math.min(...current.flatMap(({ madeAt }) => madeAt?.getTime() ?? []));
      const hours = current.filter(({ isIncidental }) => !isIncidental).map(hoursOf);
      const end = made + Math.max(...hours) * HOUR_MS;
      if (!Number.isFinite(end) || end > Date.now()) return [];
      return [{ lab, madeAt: new Date(made).toISOString(), expiredAt: new Date(end).toISOString() }];
    });
  return (await Promise.all(found)).flat();
}

function hoursOf({ tags }: Resource): number {
  return Number(/^(\d+(?:\.\d+)?)h$/.exec(tags[LIFETIME_TAG] ?? '')?.[1] ?? Infinity);
}
