import { join } from 'node:path';
import { buildTentaclePackage, TENTACLE_RECIPE } from '../octopus/tentacle-package';
import { buildArchive } from './apt-archive';
import type { Artifact } from './cache';

/** Laid out like Octopus's own: `stable main` at the top, and the key at /public.key. */
export const octopusRepository: Artifact = {
  name: 'octopus-repository',
  description: 'an apt repository with the stand-in for Tentacle',
  recipe: TENTACLE_RECIPE,
  build(dir) {
    const archive = { root: dir, codename: 'stable', keyFile: join(dir, 'public.key'), armoured: true };
    return buildArchive(archive, async (work) => {
      await buildTentaclePackage(work);
      return work;
    });
  },
};
