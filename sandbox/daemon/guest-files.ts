import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MIRROR_HOST } from '../addresses';
import type { Instance } from '../aws/cloud';
import { SUITE } from '../setup/debian';
import { REPOSITORY_KEY } from '../setup/repository';
import { statePath } from '../state';

const KEYRING = '/usr/share/keyrings/hoplab-sandbox.gpg';

/** Units with nothing to do in a container, or that would take apt's lock at a random time. */
const MASKED_UNITS = ['apt-daily.timer', 'apt-daily-upgrade.timer', 'console-getty.service'];

const APT_SOURCES = `Types: deb
URIs: mirror+file:///etc/apt/mirrors/debian.list
Suites: ${SUITE}
Components: main
Signed-By: ${KEYRING}
`;

// No data source that would look for a metadata service. The daemon has already set up the network.
const CLOUD_INIT_SETTINGS = `datasource_list: [NoCloud, None]
network: {config: disabled}
manage_etc_hosts: true
`;

/** Makes a fresh copy of the guest root into this instance's disk. */
export function prepareDisk(root: string, instance: Instance, resolver: string, repository: string): void {
  const authority = readFileSync(statePath('ca.crt'));
  const hostname = `ip-${instance.privateAddress.replaceAll('.', '-')}`;
  const files = {
    '/etc/apt/mirrors/debian.list': `https://${MIRROR_HOST}/debian\n`,
    '/etc/apt/sources.list.d/debian.sources': APT_SOURCES,
    '/etc/cloud/cloud.cfg.d/90_sandbox.cfg': CLOUD_INIT_SETTINGS,
    '/etc/hostname': `${hostname}\n`,
    '/etc/hosts': `127.0.0.1 localhost\n127.0.1.1 ${hostname}\n::1 localhost ip6-localhost ip6-loopback\n`,
    // With a locale set, cloud-init does not spend seconds on generating one.
    '/etc/locale.conf': 'LANG=C.UTF-8\n',
    '/etc/machine-id': `${randomBytes(16).toString('hex')}\n`,
    '/etc/resolv.conf': `nameserver ${resolver}\n`,
    '/usr/local/share/ca-certificates/hoplab-sandbox.crt': authority,
    '/var/lib/cloud/seed/nocloud/meta-data': `instance-id: ${instance.id}\nlocal-hostname: ${hostname}\n`,
    '/var/lib/cloud/seed/nocloud/user-data': instance.userData,
    [KEYRING]: readFileSync(join(repository, REPOSITORY_KEY)),
  };
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    // A link in the image could lead out of it.
    rmSync(file, { force: true });
    writeFileSync(file, content, { mode: path.endsWith('user-data') ? 0o600 : 0o644 });
  }
  appendFileSync(join(root, 'etc/ssl/certs/ca-certificates.crt'), authority);
  for (const unit of MASKED_UNITS) symlinkSync('/dev/null', join(root, 'etc/systemd/system', unit));
}
