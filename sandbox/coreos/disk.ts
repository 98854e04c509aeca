import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../lib/base/package-files';
import { artifactDir } from '../setup/cache';
import { coreOsParts, SQUID_LAYER, VALIDATOR } from '../setup/coreos';
import { applyIgnition } from './ignition';

const MISSING_PROGRAMS = /^(apt|dpkg|python|cloud-init)/;
/** The last would make the account `proxy` again at boot. */
const MISSING_FILES = ['etc/apt', 'var/lib/cloud', 'usr/lib/sysusers.d/basic.conf'];
/** As on CoreOS, Ignition's keys are found only by a setting that an earlier file can displace. */
const SSHD_SETTINGS = 'AuthorizedKeysFile .ssh/authorized_keys .ssh/authorized_keys.d/ignition\n';

export const isCoreOs = (image: string): boolean => image.startsWith('fedora-coreos-');

/** The daemon knows the cache only by what is in it. */
const partsBeside = (guestRoot: string): string => artifactDir(coreOsParts, dirname(guestRoot));

/** Makes a copy of the Debian root into the stand-in for Fedora CoreOS, and applies its user data. */
export async function makeCoreOs(root: string, userData: string, guestRoot: string): Promise<void> {
  const at = (path: string): string => join(root, path);
  const programs = readdirSync(at('usr/bin')).filter((name) => MISSING_PROGRAMS.test(name));
  for (const path of [...MISSING_FILES, ...programs.map((name) => `usr/bin/${name}`)]) {
    rmSync(at(path), { recursive: true, force: true });
  }
  for (const path of ['passwd', 'shadow', 'group', 'gshadow'].map((name) => at(`etc/${name}`))) {
    writeFileSync(path, readFileSync(path, 'utf8').replace(/^proxy:.*\n/m, ''));
  }
  writeFileSync(at('etc/cloud/cloud-init.disabled'), '');
  writeFileSync(at('etc/ssh/sshd_config.d/40-authorized-keys.conf'), SSHD_SETTINGS);
  copyFileSync(packagePath('sandbox/coreos/podman'), at('usr/bin/podman'));
  await applyIgnition(root, userData, join(partsBeside(guestRoot), VALIDATOR));
}

/** Options of systemd-nspawn that give the stand-in for podman the layers of its one image. */
export function imageMounts(guestRoot: string): string[] {
  const layers = { base: guestRoot, squid: join(partsBeside(guestRoot), SQUID_LAYER) };
  return Object.entries(layers).map(
    ([name, path]) => `--bind-ro=${path.replace(/[\\:]/g, '\\$&')}:/var/lib/containers/layers/${name}`,
  );
}
