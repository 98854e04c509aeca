import { messageOf } from '../../base/errors';
import type { Candidate, Failure } from '../../lab/findings/candidates';

/** A system that cannot be asked adds a failure, and hides nothing in the others. */
export function listOrNoteFailure<T>(system: string, list: Promise<T[]>, failures: Failure[]): Promise<T[]> {
  return list.catch((error: unknown) => {
    failures.push({ system, message: messageOf(error) });
    return [];
  });
}

/** A mark from 0.1.0 has no id. So while there is a namesake, a record with such a mark may be either lab's. */
export function spareShared(candidates: readonly Candidate[], isInDoubt = false): Candidate[] {
  if (!isInDoubt && !candidates.some(({ status }) => status === 'namesake')) return [...candidates];
  return candidates.map((item) =>
    item.system !== 'AWS' && item.status === 'stray' && !item.hasId ? { ...item, status: 'shared' } : item,
  );
}
