import { get } from '../../base/records';
import type { AttachedDisk } from '../../hosts/systems/types';
import { disksOf } from '../../model/plan/disks';
import type { Host } from '../../model/plan/types';
import type { Manifest } from '../../model/stored/manifest';

/** A host's disks, each with the volume that AWS made for it. */
export function attachedDisks(
  { volumes = {} }: Pick<Manifest, 'volumes'>,
  host: Pick<Host, 'id' | 'disks'>,
): AttachedDisk[] {
  return disksOf(host).map((disk) => ({ ...disk, volume: get(volumes, disk.id) }));
}
