import { existsSync, renameSync } from 'node:fs';
import { stackName } from '../../model/plan/names';
import { localState, stateKey, statePath, type StatePlace } from '../../model/stored/state-place';
import { removeObject } from './bucket';
import { expiredPrefix } from './local';

/** The bucket keeps the earlier versions, and a local state stays under another name until `forgetLab` removes it. */
export async function emptyStates(lab: string, place: StatePlace): Promise<void> {
  for (const stack of [stackName(lab, 'cluster'), stackName(lab, 'lab')]) {
    if (place !== 'local') await removeObject(place, stateKey(place, stack));
    else if (existsSync(statePath(stack)))
      renameSync(statePath(stack), `${expiredPrefix(localState(stack))}${Date.now()}`);
  }
}
