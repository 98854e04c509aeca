import type { Problem } from '../problems';
import type { UnderCheck } from './types';

export function* checkDisks({ file }: UnderCheck): Iterable<Problem> {
  for (const [tenant, { nodes }] of Object.entries(file.tenants)) {
    for (const [name, { disks = {} }] of Object.entries(nodes)) {
      const owners = new Map<string, string>();
      for (const [disk, { mount }] of Object.entries(disks)) {
        if (mount === undefined) continue;
        const owner = owners.get(mount);
        if (owner === undefined) owners.set(mount, disk);
        else
          yield {
            path: ['tenants', tenant, 'nodes', name, 'disks', disk, 'mount'],
            message: `The disk ${owner} is mounted here too.`,
            mend: 'Give each disk a place of its own.',
          };
      }
    }
  }
}
