import type { Log } from '../../../base/log';
import type { Awx } from '../../../clients/awx/api';
import type { AwxOwner } from '../../../model/stored/hook-inputs';
import { deleteObject } from './deletion';
import { describe, findObjects } from './objects';

/** Removes what `syncTenant` made, and only that. When it returns, the names are free again. */
export async function removeTenant(awx: Awx, owner: AwxOwner, log: Log): Promise<void> {
  // AWX hides from a user what they may not see, which would pass for "already gone".
  awx.requireSuperuser();
  const { inventory, group, cluster, machine } = await findObjects(awx, owner);
  // Credentials go last: AWX would delete them even from under a running job. Links go with the group.
  for (const found of [inventory, group, cluster, machine]) {
    for (const object of found.foreign) log(`Left ${describe(found, object)}: this lab did not make it`);
    for (const object of found.ours) {
      await deleteObject(awx, found, object, log);
      log(`Removed ${describe(found, object)}`);
    }
  }
}
