import type { z } from 'zod';
import type { Machine, MirrorSettings } from '../types';
import { section } from './fields';
import { machineKeys, toMachine } from './machine';
import { packageList } from './node';

export const mirrorSection = section({
  size: machineKeys.size,
  diskGb: machineKeys.diskGb,
  packages: packageList,
});

/** It has the proxy's image, whose package mirrors squid knows from the start. */
export function toMirror(
  mirror: z.output<typeof mirrorSection>,
  defaults: Machine,
  proxy: Machine,
): MirrorSettings {
  return {
    machine: toMachine(mirror, { ...defaults, image: proxy.image }),
    packages: [...new Set(mirror.packages)],
  };
}
