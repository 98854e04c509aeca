import { existsSync } from 'node:fs';
import type { AwsAccess } from '../aws/client';
import { environmentsFolder, listFolder } from '../environment/files';
import { readText } from '../environment/source/read-text';
import type { StateBucket } from '../environment/types';
import { splitLabName } from '../plan/names';
import type { Plan } from '../plan/types';
import { privatePath } from '../private-files';

export type Bucket = StateBucket & AwsAccess;
export type StatePlace = Bucket | 'local';

let given: StatePlace | undefined;

export function placeOfPlan({ state, role }: Pick<Plan, 'state' | 'role'>): StatePlace {
  return state ? { ...state, ...(role && { role }) } : 'local';
}

/** For hooks, which Terraform tells, since an app of the user's own may have no environment file. */
export function useStatePlace(place: StatePlace): void {
  given = place;
}

/** From the `state` key of the lab's file. With no such file or key, state is local. */
export function statePlaceOf(lab: string): StatePlace {
  if (given) return given;
  const { environment } = splitLabName(lab);
  const entry = existsSync(environmentsFolder())
    ? listFolder().find(({ name }) => name === environment)
    : undefined;
  const text = entry ? readText(entry.file) : '';
  // Loading the schema takes longer than most commands do.
  if (!entry || !/\bstate\b/.test(text)) return 'local';
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would need a second, slower loader
  const keys = require('../environment/state-keys') as typeof import('../environment/state-keys');
  return placeOfPlan(keys.readStateKeys(text, entry.file));
}

export function placeName(place: StatePlace): string {
  return place === 'local' ? place : `s3://${place.bucket}/${place.prefix}`;
}

/** The value of the tag `hoplab:state`. A bucket and prefix hold one lab of a name, but any checkout is `local`. */
export function stateTag(place: StatePlace, id: string | undefined): string {
  return place === 'local' && id !== undefined ? `local:${id}` : placeName(place);
}

export const stateKey = ({ prefix }: StateBucket, stack: string): string => `${prefix}/${stack}.tfstate`;
export const statePath = (stack: string): string => privatePath('state', `${stack}.tfstate`);

export function describeState(place: StatePlace, stack: string): string {
  return place === 'local' ? statePath(stack) : `s3://${place.bucket}/${stateKey(place, stack)}`;
}
