import { uniqBy } from 'es-toolkit';
import {
  type DeploymentTarget,
  deregisterOctopus,
  hasThumbprint,
  LAB_MARK,
  removeUnusedMarks,
  thumbprintOf,
} from '../../../clients/octopus/machines';
import type { OctopusSpace } from '../../../clients/octopus/space';
import type { Candidate, Owner } from '../../../lab/findings/candidates';
import { marksLike, withoutId } from '../../../model/plan/names';
import type { Registration } from '../../../model/stored/hook-inputs';

export async function octopusCandidates(
  space: OctopusSpace,
  { dnsZone, mark }: Owner,
  registrations: readonly Registration<'octopus'>[],
): Promise<Candidate[]> {
  const lists = await Promise.all([
    ...marksLike(mark).map((roles) => space.list<DeploymentTarget>('machines', { roles })),
    space.list<DeploymentTarget>('machines', { partialName: `.${dnsZone}` }),
  ]);
  return uniqBy(lists.flat(), ({ Id }) => Id).flatMap((machine): Candidate[] => {
    const { Id: id, Name: name, Roles = [] } = machine;
    const thumbprint = thumbprintOf(machine);
    const remove = async (): Promise<void> => {
      await space.remove('machines', machine);
      // For its proxy record.
      await deregisterOctopus(space, name, thumbprint);
      await removeUnusedMarks(space, [machine]);
    };
    const found = { system: 'Octopus', kind: 'machine', id, name, remove } as const;
    const carried = marksLike(mark).find((each) => Roles.includes(each));
    if (carried) {
      const isRecorded = registrations.some((hook) => hasThumbprint(machine, hook.thumbprint));
      return [{ ...found, hasId: carried !== withoutId(mark), status: isRecorded ? 'recorded' : 'stray' }];
    }
    if (!name.toLowerCase().endsWith(`.${dnsZone}`)) return [];
    return [{ ...found, status: Roles.some((role) => LAB_MARK.test(role)) ? 'namesake' : 'unmarked' }];
  });
}
