import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-files';
import { quote } from '../../lib/clients/ssh/shell';
import { type Artifact, artifactDir } from './cache';
import { bootstrapDebian, SUITE } from './debian';

const SOURCES = packagePath('sandbox/jobs/image');

const PACKAGES = [
  ...['ansible-core', 'python3-ansible-runner', 'receptor', 'python3-receptorctl', 'dumb-init'],
  ...['openssh-client', 'sshpass', 'rsync', 'ca-certificates', 'netbase'],
  ...['python3-winrm', 'python3-socks', 'python3-requests-ntlm', 'python3-kerberos'],
  ...['krb5-user', 'krb5-kdc', 'krb5-admin-server'],
  // finish.sh moves the programs of these out of the stock image.
  ...['connect-proxy', 'curl', 'ncat', 'socat'],
];

const OPTIONS = [
  '--dpkgopt=force-unsafe-io',
  ...['doc', 'locale', 'man'].map((dir) => `--dpkgopt=path-exclude=/usr/share/${dir}/*`),
];

/** Two layers, as folders: `root` is the stock image, and `extras` over it makes the full one. */
export const jobImage: Artifact = {
  name: 'job-image',
  description: `a Debian 13 root for job pods, with ${PACKAGES.join(', ')}`,
  recipe: {
    SUITE,
    PACKAGES,
    OPTIONS,
    files: ['entrypoint', 'finish.sh'].map((name) => readFileSync(join(SOURCES, name), 'utf8')),
  },
  async build(dir) {
    mkdirSync(join(dir, 'mount'), { recursive: true });
    const finish = `--customize-hook=sh ${quote(join(SOURCES, 'finish.sh'))} "$1"`;
    await bootstrapDebian(join(dir, 'root'), PACKAGES, [...OPTIONS, finish]);
    for (const name of ['apt/sources.list', 'hostname', 'resolv.conf']) {
      rmSync(join(dir, 'root/etc', name), { force: true });
    }
  },
};

const shim = (): string => `#!/bin/sh
[ $# -gt 0 ] || { echo 'Usage: in-job-image <command...>' >&2; exit 2; }
exec /usr/bin/unshare --mount /bin/sh ${[join(SOURCES, 'enter.sh'), artifactDir(jobImage)].map(quote).join(' ')} "$@"
`;

export const jobImageShim: Artifact = {
  name: 'in-job-image',
  description: 'the command in-job-image',
  get recipe() {
    return shim();
  },
  build(dir) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, 'in-job-image'), shim(), { mode: 0o755 });
    return Promise.resolve();
  },
};
