import { copyFileSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../run';
import type { Artifact } from './cache';
import { guestRoot } from './guest-root';
import { DOWNLOAD_TIMEOUT_MS } from './host';
import { download } from './repository';

/** Paths in the artifact's folder. */
export const VALIDATOR = 'ignition-validate';
export const SQUID_LAYER = 'squid';

export async function unpack(debs: string, into: string): Promise<void> {
  for (const name of readdirSync(debs).filter((file) => file.endsWith('.deb'))) {
    await run('dpkg-deb', ['--extract', join(debs, name), into]);
  }
}

/** What the stand-in for Fedora CoreOS needs. Over the guest root, the layer makes squid's image. */
export const coreOsParts: Artifact = {
  name: 'coreos',
  description: 'ignition-validate, and squid for the stand-in for Fedora CoreOS',
  recipe: { root: guestRoot.recipe, VALIDATOR, SQUID_LAYER },
  async build(dir) {
    const work = join(dir, 'work');
    await unpack(await download(work, ['squid']), join(dir, SQUID_LAYER));
    // Installing would make this link.
    symlinkSync('squid-gnutls', join(dir, SQUID_LAYER, 'usr/sbin/squid'));

    // Only unpacked: installing the package would put Ignition into this machine's initramfs.
    const ignition = join(work, 'ignition');
    mkdirSync(ignition);
    await run('apt-get', ['download', 'ignition'], { cwd: ignition, timeoutMs: DOWNLOAD_TIMEOUT_MS });
    await unpack(ignition, ignition);
    copyFileSync(join(ignition, 'usr/bin', VALIDATOR), join(dir, VALIDATOR));
    rmSync(work, { recursive: true });
  },
};
