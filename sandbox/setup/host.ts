import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HoplabError } from '../../lib/base/errors';
import { run } from '../run';

export const DOWNLOAD_TIMEOUT_MS = 20 * 60_000;
export const DEBIAN_KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Debian packages, each with a program or file that shows it to be there. */
const HOST_PACKAGES = {
  'debian-archive-keyring': DEBIAN_KEYRING,
  gpg: 'gpg',
  'gpg-agent': 'gpg-agent',
  iproute2: 'ip',
  mmdebstrap: 'mmdebstrap',
  nftables: 'nft',
  openssl: 'openssl',
  procps: 'sysctl',
  'systemd-container': 'systemd-nspawn',
  'util-linux': 'nsenter',
};

export function isInstalled(program: string): boolean {
  if (program.startsWith('/')) return existsSync(program);
  return `${process.env.PATH}:${SYSTEM_PATH}`.split(':').some((dir) => existsSync(join(dir, program)));
}

export async function installHostPackages(): Promise<void> {
  const missing = Object.entries(HOST_PACKAGES).flatMap(([name, sign]) => (isInstalled(sign) ? [] : [name]));
  if (missing.length === 0) return;
  if (!isInstalled('apt-get')) {
    throw new HoplabError(`The sandbox needs these, and there is no apt-get: ${missing.join(', ')}.`);
  }
  console.error(`Installing with apt: ${missing.join(', ')}`);
  const options = {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  };
  await run('apt-get', ['update'], options);
  await run('apt-get', ['install', '--yes', '--no-install-recommends', ...missing], options);
}

async function configuredMirror(): Promise<string | undefined> {
  const targets = await run('apt-get', ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian']);
  return targets.split('\n').find(Boolean);
}

/** The Debian mirror that this machine uses. */
export async function debianMirror(): Promise<string> {
  const known = process.env.HOPLAB_DEBIAN_MIRROR || (await configuredMirror());
  if (known) return known;
  // apt reports only sources whose lists it has fetched.
  await run('apt-get', ['update'], { timeoutMs: DOWNLOAD_TIMEOUT_MS });
  const mirror = await configuredMirror();
  if (mirror) return mirror;
  throw new HoplabError("This machine's apt sources name no Debian mirror. Set HOPLAB_DEBIAN_MIRROR to one.");
}
