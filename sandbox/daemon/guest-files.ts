import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../lib/base/package-files';
import { METADATA_ADDRESS, MIRROR_HOST } from '../addresses';
import type { Instance } from '../aws/cloud';
import { SUITE } from '../setup/debian';
import { REPOSITORY_KEY } from '../setup/repository';
import { statePath } from '../state';
import { GUEST_DEVICE } from './router';

const KEYRING = '/usr/share/keyrings/hoplab-sandbox.gpg';

/** Units with nothing to do in a container, or that would take apt's lock at a random time. */
const MASKED_UNITS = [
  'apt-daily.timer',
  'apt-daily-upgrade.timer',
  'console-getty.service',
  'unattended-upgrades.service',
];

const APT_SOURCES = `Types: deb
URIs: mirror+file:///etc/apt/mirrors/debian.list
Suites: ${SUITE}
Components: main
Signed-By: ${KEYRING}
`;

const DATA_SOURCE = 'DataSourceSandboxEc2.py';

// The daemon has already set up the network.
const CLOUD_INIT_SETTINGS = `datasource_list: [SandboxEc2, None]
datasource: {Ec2: {metadata_urls: ['http://${METADATA_ADDRESS}'], max_wait: 60, timeout: 10}}
network: {config: disabled}
manage_etc_hosts: true
`;

/** Facter would dial EC2's own metadata address if it took the machine for a virtual one. */
const FACTER_SETTINGS = 'facts: { blocklist: ["EC2", "az_metadata", "gce"] }\n';

function write(root: string, files: Readonly<Record<string, string | Buffer>>): void {
  for (const [path, content] of Object.entries(files))
    writeFileSync(vacate(root, path), content, { mode: 0o644 });
}

function vacate(root: string, path: string): string {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  // A link in the image could lead out of it.
  rmSync(file, { force: true });
  return file;
}

/** As after DHCP on EC2: systemd-resolved answers every lookup, and has its server from the interface. */
export function useResolver(root: string, resolver: string): void {
  write(root, {
    '/etc/systemd/network/10-sandbox.network': `[Match]
Name=${GUEST_DEVICE}
[Link]
RequiredForOnline=no
[Network]
DNS=${resolver}
KeepConfiguration=yes
IPv6AcceptRA=no
LLMNR=no
`,
  });
  symlinkSync('../run/systemd/resolve/stub-resolv.conf', vacate(root, '/etc/resolv.conf'));
  symlinkSync(
    '/usr/lib/systemd/system/systemd-networkd.service',
    vacate(root, '/etc/systemd/system/sysinit.target.wants/systemd-networkd.service'),
  );
}

/** cloud-init's settings, and the files that point every other program away from EC2's own metadata address. */
export function useMetadataService(root: string): void {
  write(root, {
    '/etc/cloud/cloud.cfg.d/90_sandbox.cfg': CLOUD_INIT_SETTINGS,
    '/etc/facter/facter.conf': FACTER_SETTINGS,
    '/etc/puppetlabs/facter/facter.conf': FACTER_SETTINGS,
    [`/usr/lib/python3/dist-packages/cloudinit/sources/${DATA_SOURCE}`]: readFileSync(
      packagePath(`sandbox/daemon/${DATA_SOURCE}`),
    ),
  });
}

/** In a container, systemd passes over the devices in fstab. This unit mounts them in its place. */
export function useFstab(root: string): void {
  write(root, {
    '/etc/systemd/system/sandbox-fstab.service': `[Unit]
DefaultDependencies=no
Before=local-fs.target
ConditionPathExistsGlob=/dev/disk/by-id/*
[Service]
Type=oneshot
ExecStart=-mount --all
`,
  });
  symlinkSync(
    '../sandbox-fstab.service',
    vacate(root, '/etc/systemd/system/local-fs.target.wants/sandbox-fstab.service'),
  );
}

/** Makes a fresh copy of the guest root into this instance's disk. */
export function prepareDisk(root: string, instance: Instance, resolver: string, repository: string): void {
  const authority = readFileSync(statePath('ca.crt'));
  const hostname = `ip-${instance.privateAddress.replaceAll('.', '-')}`;
  const files = {
    '/etc/apt/mirrors/debian.list': `https://${MIRROR_HOST}/debian\n`,
    '/etc/apt/sources.list.d/debian.sources': APT_SOURCES,
    '/etc/hostname': `${hostname}\n`,
    '/etc/hosts': `127.0.0.1 localhost\n127.0.1.1 ${hostname}\n::1 localhost ip6-localhost ip6-loopback\n`,
    // With a locale set, cloud-init does not spend seconds on generating one.
    '/etc/locale.conf': 'LANG=C.UTF-8\n',
    '/etc/machine-id': `${randomBytes(16).toString('hex')}\n`,
    '/usr/local/share/ca-certificates/hoplab-sandbox.crt': authority,
    [KEYRING]: readFileSync(join(repository, REPOSITORY_KEY)),
  };
  write(root, files);
  useResolver(root, resolver);
  useMetadataService(root);
  useFstab(root);
  appendFileSync(join(root, 'etc/ssl/certs/ca-certificates.crt'), authority);
  for (const unit of MASKED_UNITS) symlinkSync('/dev/null', join(root, 'etc/systemd/system', unit));
}
