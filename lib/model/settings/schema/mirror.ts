import type { z } from 'zod';
import { section } from './fields';
import {
  COREOS_PRESET,
  type HostDefaults,
  type Machine,
  machineKeys,
  presetOf,
  toServiceMachine,
  type WithMachine,
} from './machine';
import { packageList } from './node';

export const mirrorSection = section({
  size: machineKeys.size,
  diskGb: machineKeys.diskGb,
  packages: packageList,
});

type MirrorSection = z.output<typeof mirrorSection>;
export type MirrorSettings = WithMachine<MirrorSection>;

/** It has the proxy's image, unless that is Fedora CoreOS, which has no Python for Ansible. */
export function toMirror(
  mirror: MirrorSection,
  proxy: Machine,
  { defaults, entry }: HostDefaults,
): MirrorSettings {
  const image = presetOf(proxy.image) === COREOS_PRESET ? undefined : proxy.image;
  return { machine: toServiceMachine({ ...mirror, image }, defaults, entry), packages: mirror.packages };
}
