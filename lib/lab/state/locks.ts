import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { HoplabError } from '../../base/errors';
import { stackName } from '../../model/plan/names';
import { type Bucket, stateKey, type StatePlace } from '../../model/stored/state-place';
import { encryptionOf, readObject, withS3 } from './bucket';
import { lockInfoPath, readIfPresent } from './local';

export interface Lock {
  readonly stack: string;
  /** Who holds it, and since when. */
  readonly holder: string;
}

export const unlockCommand = (lab: string): string => `npx hoplab state unlock ${lab}`;

const stacksOf = (lab: string): string[] => [stackName(lab, 'lab'), stackName(lab, 'cluster')];
const lockKey = (bucket: Bucket, stack: string): string => `${stateKey(bucket, stack)}.tflock`;

export async function readLocks(lab: string, place: StatePlace): Promise<Lock[]> {
  const stacks = stacksOf(lab);
  const texts = await Promise.all(
    stacks.map((stack) =>
      place === 'local'
        ? Promise.resolve(readIfPresent(lockInfoPath(stack)))
        : readObject(place, lockKey(place, stack)),
    ),
  );
  return stacks.flatMap((stack, index) => (texts[index] ? [{ stack, holder: holderIn(texts[index]) }] : []));
}

export async function refuseWhileLocked(lab: string, place: StatePlace): Promise<void> {
  const [lock] = await readLocks(lab, place);
  if (!lock) return;
  throw new HoplabError(
    `${lock.stack} is locked by ${lock.holder}.\nWait for that run. If it was killed, release the lock with: ${unlockCommand(lab)}`,
  );
}

/** Takes Terraform's own locks on both stacks, so that no deploy starts meanwhile. A local state's can only be looked at. */
export async function holdingLocks<T>(lab: string, place: StatePlace, work: () => Promise<T>): Promise<T> {
  await refuseWhileLocked(lab, place);
  if (place === 'local') return work();
  const held: string[] = [];
  try {
    for (const stack of stacksOf(lab)) {
      await takeLock(place, stack);
      held.push(stack);
    }
    return await work();
  } finally {
    for (const stack of held) await releaseLock(place, { stack });
  }
}

async function takeLock(place: Bucket, stack: string): Promise<void> {
  const info = {
    ID: randomUUID(),
    Operation: 'hoplab sweep',
    Who: `hoplab sweep@${hostname()}`,
    Created: new Date(),
  };
  await withS3(place, (s3) =>
    s3
      .putObject({
        Bucket: place.bucket,
        Key: lockKey(place, stack),
        Body: JSON.stringify(info),
        IfNoneMatch: '*',
        ...encryptionOf(place),
      })
      .catch((error: Error) => {
        if (!/PreconditionFailed|ConditionalRequestConflict/.test(error.name)) throw error;
        throw new HoplabError(`Another run has just locked ${stack}, so nothing was removed. Wait for it.`);
      }),
  );
}

export async function releaseLock(place: StatePlace, { stack }: Pick<Lock, 'stack'>): Promise<void> {
  if (place === 'local') return rmSync(lockInfoPath(stack), { force: true });
  await withS3(place, (s3) => s3.deleteObject({ Bucket: place.bucket, Key: lockKey(place, stack) }));
}

function holderIn(text: string): string {
  try {
    const { Who, Created } = JSON.parse(text) as Record<string, string>;
    return `${Who}, since ${Created?.replace(/\.\d+/, '')}`;
  } catch {
    return 'an unknown run';
  }
}
