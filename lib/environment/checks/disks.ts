import { systemOf } from '../../hosts/systems';
import { OPERATOR_USER } from '../../model/plan/names';
import { MAX_DISKS } from '../../model/settings/schema/disks';
import type { Fault } from '../../model/settings/schema/faults';
import type { Problem } from '../problems';
import type { UnderCheck } from './types';

export function* checkDisks({ file }: UnderCheck): Iterable<Problem> {
  for (const [tenant, { nodes, user }] of Object.entries(file.tenants)) {
    for (const [name, node] of Object.entries(nodes)) {
      // An existing node is refused its disks as a whole.
      if (node.address) continue;
      const at = ['tenants', tenant, 'nodes', name, 'disks'];
      const disks = Object.entries(node.disks ?? {});
      if (disks.length > MAX_DISKS)
        yield {
          path: at,
          message: `A node takes ${MAX_DISKS} disks, and this one has ${disks.length}.`,
          mend: 'Use fewer and larger disks.',
        };
      const owners = new Map<string, string>();
      for (const [disk, { mount }] of disks) {
        if (mount === undefined) continue;
        const fault = systemOf(node).disks.mountFault(mount, [OPERATOR_USER, user]) ?? clashOf(mount, owners);
        if (fault) yield { ...fault, path: [...at, disk, 'mount'] };
        else owners.set(mount, disk);
      }
    }
  }
}

function clashOf(mount: string, owners: ReadonlyMap<string, string>): Fault | undefined {
  for (const [other, owner] of owners) {
    if (other === mount)
      return {
        message: `The disk ${owner} is mounted here too.`,
        mend: 'Give each disk a place of its own.',
      };
    if (mount.startsWith(`${other}/`) || other.startsWith(`${mount}/`))
      return {
        message: `The disk ${owner} is mounted at ${other}, so one disk would be inside the other.`,
        mend: 'Mount them side by side, like /srv/data and /srv/logs.',
      };
  }
  return undefined;
}
