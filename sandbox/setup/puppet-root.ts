import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Artifact } from './cache';
import { bootstrapDebian, SUITE } from './debian';

const PACKAGES = ['openssl', 'postgresql', 'puppet-terminus-puppetdb', 'puppetdb', 'puppetserver'];

// puppet/prepare.sh makes the database, so the packages need not.
const ANSWER = 'puppetdb puppetdb/dbconfig-install boolean false';
const OPTIONS = [
  '--dpkgopt=force-unsafe-io',
  '--dpkgopt=path-exclude=/usr/share/doc/*',
  '--dpkgopt=path-exclude=/usr/share/locale/*',
  `--essential-hook=echo '${ANSWER}' | chroot "$1" debconf-set-selections`,
  '--essential-hook=mkdir -p "$1/etc/postgresql-common/createcluster.d"',
  '--essential-hook=echo create_main_cluster = false > "$1/etc/postgresql-common/createcluster.d/none.conf"',
];

export const puppetRoot: Artifact = {
  name: 'puppet-root',
  description: `a Debian 13 root for the Puppet servers, with ${PACKAGES.join(', ')}`,
  recipe: { SUITE, PACKAGES, OPTIONS },
  async build(dir) {
    await bootstrapDebian(dir, PACKAGES, OPTIONS);
    rmSync(join(dir, 'etc/resolv.conf'), { force: true });
  },
};
