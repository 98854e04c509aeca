import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { packageText } from '../../lib/base/package-files';
import { run } from '../run';

const VERSION = '8.3.0';
const HOME = 'opt/octopus/tentacle';
const MODULES = ['certificates.py', 'command_line.py', 'halibut.py', 'service.py', 'settings.py'];

const CONTROL = `Package: tentacle
Version: ${VERSION}
Architecture: all
Maintainer: hoplab sandbox <sandbox@hoplab.invalid>
Depends: python3, openssl
Description: stand-in for the Octopus Deploy Tentacle
`;

const source = (name: string): string => packageText(`sandbox/octopus/tentacle/${name}`);

/** Every file of the package, by its path. */
export const TENTACLE_RECIPE: Readonly<Record<string, string>> = {
  'DEBIAN/control': CONTROL,
  [`${HOME}/Tentacle`]: source('main.py'),
  ...Object.fromEntries(MODULES.map((name) => [`${HOME}/${name}`, source(name)])),
};

/** Writes the package's one .deb into `dir`. */
export async function buildTentaclePackage(dir: string): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), 'hoplab-tentacle-'));
  try {
    for (const [path, content] of Object.entries(TENTACLE_RECIPE)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    chmodSync(join(root, HOME, 'Tentacle'), 0o755);
    // The package's modes must not depend on the builder's umask.
    await run('chmod', ['-R', 'u=rwX,go=rX', root]);
    mkdirSync(dir, { recursive: true });
    await run('dpkg-deb', [
      '--root-owner-group',
      '-Zgzip',
      '--build',
      root,
      join(dir, `tentacle_${VERSION}_all.deb`),
    ]);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
