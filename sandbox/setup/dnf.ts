import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageText } from '../../lib/base/package-files';
import { TENTACLE_RECIPE } from '../octopus/tentacle-package';
import { run } from '../run';
import { type Artifact, artifactDir } from './cache';
import { unpack } from './coreos';
import { ISOLATION } from './debian';
import { guestRoot } from './guest-root';
import { DOWNLOAD_TIMEOUT_MS, SYSTEM_PATH } from './host';
import { download } from './repository';

/** Paths in the artifact's folder. */
export const DNF_LAYER = 'layer';
export const RPM_SITE = 'site';

const PACKAGES = ['createrepo-c', 'dnf', 'firewalld', 'rpm'];
const SCRIPT = packageText('sandbox/setup/rpm-repositories.sh');

const IN_ROOT = `mount -t overlay -o "lowerdir=$1:$2,upperdir=upper,workdir=overlay" overlay root
mount --rbind /dev root/dev; mount -t proc proc root/proc; mount --bind "$3" root/mnt
exec chroot root bash -euo pipefail -c "$4"`;

/** The stand-in for the Red Hat family. Over the guest root, the layer gives Debian's dnf, rpm and firewalld. */
export const dnfParts: Artifact = {
  name: 'dnf',
  description: 'dnf, rpm and firewalld, and signed rpm repositories',
  recipe: { root: guestRoot.recipe, PACKAGES, SCRIPT, TENTACLE_RECIPE },
  async build(dir) {
    const [work, layer, site] = [join(dir, 'work'), join(dir, DNF_LAYER), join(dir, RPM_SITE)];
    await unpack(await download(work, PACKAGES), layer);
    for (const folder of [site, join(work, 'root'), join(work, 'overlay')]) mkdirSync(folder);
    for (const [path, content] of Object.entries(TENTACLE_RECIPE)) {
      const file = join(work, 'upper/build/tentacle', path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
    const folders = [layer, artifactDir(guestRoot), site];
    await run('unshare', [...ISOLATION, 'sh', '-ec', IN_ROOT, 'build', ...folders, SCRIPT], {
      cwd: work,
      env: { PATH: SYSTEM_PATH, HOME: '/root' },
      timeoutMs: DOWNLOAD_TIMEOUT_MS,
    });
    rmSync(work, { recursive: true });
  },
};
