import { messageOf } from '../../base/errors';
import type { Failure, SweptSystem, Thing } from './types';

/** A system that cannot be asked adds a failure, and hides nothing in the others. */
export async function listOrNoteFailure(
  system: SweptSystem,
  list: Promise<Thing[]>,
  failures: Failure[],
): Promise<Thing[]> {
  try {
    return await list;
  } catch (error) {
    failures.push({ system, message: messageOf(error) });
    return [];
  }
}

/** A mark from 0.1.0 has no id. So while there is a namesake, a record with such a mark may be either lab's. */
export function spareShared(things: readonly Thing[], isInDoubt = false): Thing[] {
  if (!isInDoubt && !things.some(({ status }) => status === 'namesake')) return [...things];
  return things.map((thing) =>
    thing.system !== 'AWS' && thing.status === 'stray' && !thing.hasId
      ? { ...thing, status: 'shared' }
      : thing,
  );
}
