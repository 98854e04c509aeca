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

export interface LocalState {
  readonly kind: 'file';
  readonly stack: string;
  readonly path: string;
}

export interface BucketState {
  readonly kind: 'object';
  readonly stack: string;
  readonly bucket: Bucket;
  readonly key: string;
}

/** In any other backend of a user's stack. `folder` is where Terraform runs. */
export interface BackendState {
  readonly kind: 'backend';
  readonly stack: string;
  readonly folder: string;
}

/** Where one stack's state is. */
export type StackState = LocalState | BucketState | BackendState;

export const localState = (stack: string): LocalState => ({ kind: 'file', stack, path: statePath(stack) });

export function describeState(state: StackState): string {
  if (state.kind === 'backend') return `the state of ${state.stack}`;
  return state.kind === 'file' ? state.path : `s3://${state.bucket.bucket}/${state.key}`;
}
