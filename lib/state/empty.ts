import { rmSync } from 'node:fs';
import { stackName } from '../plan/names';
import { withS3 } from './bucket';
import { stateKey, statePath, type StatePlace } from './place';
import { forgetLab } from './secret-files';

/** Deletes the states of a lab that is gone, and its secrets on this machine. The bucket keeps earlier versions. */
export async function emptyStates(lab: string, place: StatePlace): Promise<void> {
  for (const stack of [stackName(lab, 'cluster'), stackName(lab, 'lab')]) {
    if (place === 'local') rmSync(statePath(stack), { force: true });
    else await withS3(place, (s3) => s3.deleteObject({ Bucket: place.bucket, Key: stateKey(place, stack) }));
  }
  forgetLab(lab);
}
