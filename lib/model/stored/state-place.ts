import { privatePath } from '../../base/private-files';
import type { Plan } from '../plan/types';
import type { StateBucket } from '../settings/types';
import type { AwsAccess } from './aws-access';

export type Bucket = StateBucket & AwsAccess;
export type StatePlace = Bucket | 'local';

export function placeOfPlan({ state, role }: Pick<Plan, 'state' | 'role'>): StatePlace {
  return state ? { ...state, ...(role && { role }) } : 'local';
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
