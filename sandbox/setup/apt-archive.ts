import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../run';

export interface Archive {
  /** The folder that gets `dists` and `pool`. */
  readonly root: string;
  readonly codename: string;
  /** Where the public half of the signing key goes. */
  readonly keyFile: string;
  readonly armoured: boolean;
}

const sha256 = (data: Buffer | string): string => createHash('sha256').update(data).digest('hex');

/** Fills the pool and its index, and returns the text of the Release file. */
async function publish(archives: string, { root, codename }: Archive): Promise<string> {
  const component = 'main/binary-amd64';
  mkdirSync(join(root, 'pool'), { recursive: true });
  mkdirSync(join(root, 'dists', codename, component), { recursive: true });
  let index = '';
  for (const name of readdirSync(archives).filter((file) => file.endsWith('.deb'))) {
    const content = readFileSync(join(archives, name));
    const path = `pool/${name.replace(/_\d+%3a/, '_')}`;
    writeFileSync(join(root, path), content);
    const fields = await run('dpkg-deb', ['--field', join(root, path)]);
    index += `${fields.trimEnd()}\nFilename: ${path}\nSize: ${content.length}\nSHA256: ${sha256(content)}\n\n`;
  }
  writeFileSync(join(root, 'dists', codename, component, 'Packages'), index);
  return [
    `Suite: stable\nCodename: ${codename}\nDate: ${new Date().toUTCString()}`,
    'Architectures: amd64\nComponents: main',
    `SHA256:\n ${sha256(index)} ${Buffer.byteLength(index)} ${component}/Packages\n`,
  ].join('\n');
}

/** Signs with a key that is made for this and thrown away with `home`. */
async function sign(release: string, home: string, archive: Archive): Promise<void> {
  const gpg = (args: string[], input?: string): Promise<string> =>
    run('gpg', ['--homedir', home, '--batch', '--passphrase', '', ...args], { input });
  try {
    await gpg(['--quick-generate-key', 'hoplab sandbox archive', 'ed25519', 'sign', 'never']);
    await gpg(['--output', archive.keyFile, ...(archive.armoured ? ['--armor'] : []), '--export']);
    await gpg(
      ['--output', join(archive.root, 'dists', archive.codename, 'InRelease'), '--clearsign'],
      release,
    );
  } finally {
    await run('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
  }
}

/** Makes a signed apt archive. `collect` gets a scratch folder, and returns the folder with the packages. */
export async function buildArchive(
  archive: Archive,
  collect: (work: string) => Promise<string>,
): Promise<void> {
  const work = mkdtempSync(join(tmpdir(), 'hoplab-apt-'));
  try {
    await sign(await publish(await collect(work), archive), work, archive);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
