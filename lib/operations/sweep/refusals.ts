/** Reasons to remove nothing of a lab. Each function throws if its reason holds. */
import { isDeepStrictEqual } from 'node:util';
import { HoplabError, InputError } from '../../base/errors';
import { usersStack } from '../../lab/state/noted-stacks';
import { holdsResources } from '../../lab/state/read';
import { cdktfCommand } from '../../lab/state/stacks';
import { PROTECTED_TAG } from '../../model/plan/names';
import type { Plan } from '../../model/plan/types';
import { labVpc } from '../../model/stored/lab-vpc';
import type { StatePlace } from '../../model/stored/state-place';
import { refuseWhileClusterLives } from '../openshift/living-clusters';
import { isRecordedIn, type Resource } from './aws/resource';
import { readStates, recordedIds, type States } from './recorded';

/** `own` are the lab's resources, recorded or not. */
export function refuseProtected(plan: Plan, own: readonly Resource[]): void {
  if (plan.protected)
    throw new InputError(
      `${plan.lab} is protected, so nothing was removed. Take "protected" out of its file, and deploy it.`,
    );
  const tagged = own.find(({ tags, isIncidental }) => !isIncidental && tags[PROTECTED_TAG] === 'true');
  if (!tagged) return;
  throw new HoplabError(
    `${plan.lab} is protected by the tag ${PROTECTED_TAG} on the ${tagged.kind} ${tagged.id}, so nothing was removed.\n` +
      'Deploy it without "protected". If its state is lost, take that tag off its resources.',
  );
}

export async function refuseClusters(plan: Plan, own: readonly Resource[]): Promise<void> {
  const vpcs = own.filter(({ kind }) => kind === 'VPC');
  await Promise.all(vpcs.map(({ id }) => refuseWhileClusterLives(labVpc(plan, id))));
}

/** A run that ended while sweep was looking holds no lock any more, and has recorded what seemed to be strays. */
export async function refuseIfChanged(name: string, place: StatePlace, states: States): Promise<void> {
  if (isDeepStrictEqual(await readStates(name, place), states)) return;
  throw new HoplabError(
    `Another run has just changed the state of ${name}, so nothing was removed. Run this again.`,
  );
}

/** What was judged expired is an earlier life of the lab, if its state now records other things. */
export function refuseIfRebuilt(name: string, { lab }: States, scanned: readonly Resource[]): void {
  const ids = recordedIds(lab);
  if (!holdsResources(lab) || scanned.some((resource) => isRecordedIn(ids, resource))) return;
  throw new HoplabError(`${name} has just been built again, so nothing of it was removed.`);
}

/** Removing a whole lab ends with emptying its state, which would lose the user's own resources. */
export function refuseUsersStack(name: string): void {
  if (!usersStack(name)) return;
  throw new HoplabError(
    `${name} is in a stack of your own, so nothing of it was removed. Run: ${cdktfCommand('destroy', name)}`,
  );
}
