import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../run';
import { type Artifact, artifactDir } from './cache';
import { guestRoot, SUITE } from './guest-root';
import { DEBIAN_KEYRING, debianMirror, DOWNLOAD_TIMEOUT_MS } from './host';

/** What guests can install. Dependencies come along. */
const PACKAGES = ['rsync', 'squid', 'tree'];

/** The public half of the key that signed the repository, relative to its folder. */
export const REPOSITORY_KEY = 'archive-key.gpg';

const sha256 = (data: Buffer | string): string => createHash('sha256').update(data).digest('hex');

/** Has apt fetch what the guest root lacks, into `work`/archives. */
async function download(work: string): Promise<void> {
  for (const dir of ['lists/partial', 'archives/partial', 'none']) {
    mkdirSync(join(work, dir), { recursive: true });
  }
  const source = `deb [signed-by=${DEBIAN_KEYRING}] ${await debianMirror()} ${SUITE} main\n`;
  writeFileSync(join(work, 'sources.list'), source);
  const settings = Object.entries({
    'Acquire::Languages': 'none',
    'APT::Default-Release': '',
    'Dir::Cache': work,
    'Dir::Etc::preferencesparts': join(work, 'none'),
    'Dir::Etc::sourcelist': join(work, 'sources.list'),
    'Dir::Etc::sourceparts': join(work, 'none'),
    'Dir::State': work,
    'Dir::State::status': join(artifactDir(guestRoot), 'var/lib/dpkg/status'),
  }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  const install = ['install', '--yes', '--download-only', '--no-install-recommends', ...PACKAGES];
  for (const action of [['update', '--error-on=any'], install]) {
    await run('apt-get', [...settings, ...action], { timeoutMs: DOWNLOAD_TIMEOUT_MS });
  }
}

/** Fills the pool and its index, and returns the text of the Release file. */
async function publish(archives: string, debian: string): Promise<string> {
  const component = 'main/binary-amd64';
  mkdirSync(join(debian, 'pool'), { recursive: true });
  mkdirSync(join(debian, 'dists', SUITE, component), { recursive: true });
  let index = '';
  for (const name of readdirSync(archives).filter((file) => file.endsWith('.deb'))) {
    const content = readFileSync(join(archives, name));
    const path = `pool/${name.replace(/_\d+%3a/, '_')}`;
    writeFileSync(join(debian, path), content);
    const fields = await run('dpkg-deb', ['--field', join(debian, path)]);
    index += `${fields.trimEnd()}\nFilename: ${path}\nSize: ${content.length}\nSHA256: ${sha256(content)}\n\n`;
  }
  writeFileSync(join(debian, 'dists', SUITE, component, 'Packages'), index);
  return [
    `Suite: stable\nCodename: ${SUITE}\nDate: ${new Date().toUTCString()}`,
    'Architectures: amd64\nComponents: main',
    `SHA256:\n ${sha256(index)} ${Buffer.byteLength(index)} ${component}/Packages\n`,
  ].join('\n');
}

/** Signs with a key that is made for this and thrown away with `home`. */
async function sign(release: string, home: string, dir: string): Promise<void> {
  const gpg = (args: string[], input?: string): Promise<string> =>
    run('gpg', ['--homedir', home, '--batch', '--passphrase', '', ...args], { input });
  try {
    await gpg(['--quick-generate-key', 'hoplab sandbox archive', 'ed25519', 'sign', 'never']);
    await gpg(['--output', join(dir, REPOSITORY_KEY), '--export']);
    await gpg(['--output', join(dir, 'debian/dists', SUITE, 'InRelease'), '--clearsign'], release);
  } finally {
    await run('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
  }
}

export const repository: Artifact = {
  name: 'repository',
  description: `an apt repository for instances, with ${PACKAGES.join(', ')}`,
  recipe: { root: guestRoot.recipe, PACKAGES },
  async build(dir) {
    const work = mkdtempSync(join(tmpdir(), 'hoplab-apt-'));
    try {
      await download(work);
      await sign(await publish(join(work, 'archives'), join(dir, 'debian')), work, dir);
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  },
};
