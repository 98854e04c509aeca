import type { Fault } from '../../model/settings/schema/faults';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';

/** The same fault at each entry of a list that is wrong. */
export function atEach<T>(
  path: KeyPath,
  list: readonly T[],
  isWrong: (entry: T) => boolean,
  fault: Fault,
): Problem[] {
  return list.flatMap((entry, index) => (isWrong(entry) ? { path: [...path, index], ...fault } : []));
}
