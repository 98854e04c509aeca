/*
 * A lab's id tells it from another lab of the same name. It is kept beside the state as well as in it,
 * because sweep and the next deploy must know it after a destroy, or after a run that recorded nothing.
 */
import { randomBytes } from 'node:crypto';
import { HoplabError } from '../../base/errors';
import { privatePath, writePrivateFile } from '../../base/private-files';
import { stackName } from '../../model/plan/names';
import type { StateBucket } from '../../model/settings/types';
import { placeName, type StatePlace } from '../../model/stored/state-place';
import { objectToPut, readObject, withS3 } from './bucket';
import { readIfPresent } from './local';
import { usersStack } from './noted-stacks';
import { lastCheck, type State } from './read';

export const LAB_ID = /^[0-9a-f]{12}$/;

/** A user's stack may have several states. A command that looks at another one finds no id, and takes nothing for a stray. */
function fileName(lab: string): string {
  const own = usersStack(lab);
  return own ? `${lab}.${own.stateDigest}.id` : `${stackName(lab, 'lab')}.id`;
}

const idPath = (lab: string): string => privatePath('state', fileName(lab));
export const idKey = (lab: string, { prefix }: StateBucket): string => `${prefix}/${fileName(lab)}`;

/** Returns nothing for a lab that has had no run since 0.1.0. `state` is the lab stack's. */
export async function findLabId(lab: string, place: StatePlace, state: State): Promise<string | undefined> {
  const id = lastCheck(state).id || (await readIdFile(lab, place));
  if (id === undefined || LAB_ID.test(id)) return id;
  const file = place === 'local' ? idPath(lab) : `${placeName(place)}/${fileName(lab)}`;
  throw new HoplabError(
    `The id of ${lab}, which is kept in its state and in ${file}, is damaged.\n` +
      'Restore it from a copy. If the lab is destroyed, delete that file, and the next deploy makes a new id.',
  );
}

/** Gives the lab an id if it has none. The caller holds the lab stack's lock. */
export async function keepLabId(lab: string, place: StatePlace, state: State): Promise<string> {
  const id = (await findLabId(lab, place, state)) ?? randomBytes(6).toString('hex');
  // A state that was moved or migrated brings its id along.
  if ((await readIdFile(lab, place)) === id) return id;
  if (place === 'local') writePrivateFile(idPath(lab), `${id}\n`);
  else await withS3(place, (s3) => s3.putObject(objectToPut(place, idKey(lab, place), `${id}\n`)));
  return id;
}

async function readIdFile(lab: string, place: StatePlace): Promise<string | undefined> {
  return (
    place === 'local' ? readIfPresent(idPath(lab)) : await readObject(place, idKey(lab, place))
  )?.trim();
}
