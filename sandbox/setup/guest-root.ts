import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Artifact } from './cache';
import { bootstrapDebian, SUITE } from './debian';

/** Only what Debian's cloud image has too. Anything else belongs in the repository. */
const PACKAGES = [
  'ca-certificates',
  'cloud-init',
  'curl',
  'e2fsprogs',
  'iproute2',
  'iputils-ping',
  'libnss-resolve',
  'locales',
  'netbase',
  'openssh-server',
  'openssl',
  'procps',
  'python3',
  'sudo',
  'systemd',
  'systemd-resolved',
  'systemd-sysv',
  'unattended-upgrades',
];

export const guestRoot: Artifact = {
  name: 'guest-root',
  description: `a Debian 13 root for instances, with ${PACKAGES.join(', ')}`,
  recipe: { SUITE, PACKAGES },
  async build(dir) {
    await bootstrapDebian(dir, PACKAGES);
    const hostKeys = readdirSync(join(dir, 'etc/ssh')).filter((name) => name.startsWith('ssh_host_'));
    const buildTraces = ['apt/sources.list', 'hostname', 'resolv.conf'];
    for (const path of [...hostKeys.map((name) => `ssh/${name}`), ...buildTraces]) {
      rmSync(join(dir, 'etc', path), { force: true });
    }
  },
};
