import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { compact } from 'es-toolkit';
import { HoplabError } from '../../base/errors';
import type { BucketState, StackState, StatePlace } from '../../model/stored/state-place';
import { backendLock, unlockBackend } from './backend';
import { objectToPut, readObject, removeObject, withS3 } from './bucket';
import { lockInfoPath, readIfPresent } from './local';
import { stackState } from './stacks';

export interface Lock {
  readonly stack: string;
  /** Who holds it, and since when. */
  readonly holder: string;
  readonly release: () => Promise<unknown>;
}

export const unlockCommand = (lab: string): string => `npx hoplab state unlock ${lab}`;

const statesOf = (lab: string, place: StatePlace): StackState[] => [
  stackState(lab, 'lab', place),
  stackState(lab, 'cluster', place),
];
const lockKey = ({ key }: BucketState): string => `${key}.tflock`;

export async function readLocks(lab: string, place: StatePlace): Promise<Lock[]> {
  return compact(await Promise.all(statesOf(lab, place).map(lockOf)));
}

async function lockOf(at: StackState): Promise<Lock | undefined> {
  const { stack } = at;
  if (at.kind === 'backend') {
    const lock = await backendLock(at);
    return lock && { stack, holder: lock.holder, release: () => unlockBackend(at, lock.id) };
  }
  const text =
    at.kind === 'file' ? readIfPresent(lockInfoPath(at)) : await readObject(at.bucket, lockKey(at));
  const release = (): Promise<unknown> =>
    at.kind === 'file' ? rm(lockInfoPath(at), { force: true }) : removeObject(at.bucket, lockKey(at));
  return text ? { stack, holder: holderIn(text), release } : undefined;
}

export async function refuseWhileLocked(lab: string, place: StatePlace): Promise<void> {
  const [lock] = await readLocks(lab, place);
  if (!lock) return;
  throw new HoplabError(
    `${lock.stack} is locked by ${lock.holder}.\nWait for that run. If it was killed, release the lock with: ${unlockCommand(lab)}`,
  );
}

/** Takes Terraform's own locks on both stacks, so that no deploy starts meanwhile. Any but a bucket's can only be looked at. */
export async function holdingLocks<T>(lab: string, place: StatePlace, work: () => Promise<T>): Promise<T> {
  await refuseWhileLocked(lab, place);
  const held: BucketState[] = [];
  try {
    for (const at of statesOf(lab, place).filter((each) => each.kind === 'object')) {
      await takeLock(at);
      held.push(at);
    }
    return await work();
  } finally {
    for (const at of held) await removeObject(at.bucket, lockKey(at));
  }
}

async function takeLock(at: BucketState): Promise<void> {
  const { bucket: place, stack } = at;
  const info = {
    ID: randomUUID(),
    Operation: 'hoplab sweep',
    Who: `hoplab sweep@${hostname()}`,
    Created: new Date(),
  };
  const object = { ...objectToPut(place, lockKey(at), JSON.stringify(info)), IfNoneMatch: '*' };
  await withS3(place, (s3) =>
    s3.putObject(object).catch((error: Error) => {
      if (!/PreconditionFailed|ConditionalRequestConflict/.test(error.name)) throw error;
      throw new HoplabError(`Another run has just locked ${stack}, so nothing was removed. Wait for it.`);
    }),
  );
}

function holderIn(text: string): string {
  try {
    const { Who, Created } = JSON.parse(text) as Record<string, string>;
    return `${Who}, since ${Created?.replace(/\.\d+/, '')}`;
  } catch {
    return 'an unknown run';
  }
}
