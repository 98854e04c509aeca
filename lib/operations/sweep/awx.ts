import type { Log } from '../../base/log';
import type { Awx } from '../../clients/awx/api';
import type { Candidate, Owner } from '../../lab/findings/candidates';
import { withoutId } from '../../model/plan/names';
import { deleteObject } from '../container-groups/awx/deletion';
import { hasMark } from '../container-groups/awx/objects';

/** In the order of removal. An inventory's hosts and groups go with it. */
const KINDS = [
  { label: 'inventory', collection: 'inventories', scope: {} },
  { label: 'container group', collection: 'instance_groups', scope: {} },
  { label: 'credential', collection: 'credentials', scope: {} },
];

/** `recorded` has the names that the destroy hooks hold. */
export async function awxCandidates(
  awx: Awx,
  { lab, mark }: Owner,
  { recorded, keep }: { recorded: readonly string[]; keep: boolean },
  log: Log,
): Promise<Candidate[]> {
  // AWX hides from a user what they may not see, which would pass for "nothing left".
  awx.requireSuperuser();
  const lists = KINDS.map(async (kind) =>
    (await awx.list(`${kind.collection}/`)).flatMap((object): Candidate[] => {
      const { id, name, description, pod_spec_override: override } = object;
      if (object.pending_deletion) return [];
      const remove = (): Promise<void> => deleteObject(awx, kind, object, log);
      const found = { system: 'AWX', kind: kind.label, id: String(id), name, remove } as const;
      if (hasMark(object, mark)) {
        const hasId = !hasMark(object, withoutId(mark));
        return [{ ...found, hasId, status: recorded.includes(name) ? 'recorded' : keep ? 'kept' : 'stray' }];
      }
      if (name.split('--').slice(0, -1).join('--') !== lab) return [];
      return [
        { ...found, status: /hoplab:\d+:/.test(override ?? description ?? '') ? 'namesake' : 'unmarked' },
      ];
    }),
  );
  return (await Promise.all(lists)).flat();
}
