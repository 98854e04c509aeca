import type { z } from 'zod';
import type { Machine } from '../../model/settings/machine';
import type { Entry, MirrorSettings } from '../../model/settings/types';
import { section } from './fields';
import { COREOS_PRESET, machineKeys, presetOf, toServiceMachine } from './machine';
import { packageList } from './node';

export const mirrorSection = section({
  size: machineKeys.size,
  diskGb: machineKeys.diskGb,
  packages: packageList,
});

/** It has the proxy's image, unless that is Fedora CoreOS, which has no Python for Ansible. */
export function toMirror(
  mirror: z.output<typeof mirrorSection>,
  defaults: Machine,
  proxy: Machine,
  entry: Entry,
): MirrorSettings {
  const image = presetOf(proxy.image) === COREOS_PRESET ? undefined : proxy.image;
  return {
    machine: toServiceMachine({ ...mirror, image }, defaults, entry),
    packages: [...new Set(mirror.packages)],
  };
}
