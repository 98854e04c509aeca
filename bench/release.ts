import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, packagePath } from '../lib/base/package-files';

/** Release 0.1.0, which deploys with cdktf alone. */
export const RELEASE = 'b85c6aa';

/** A checkout of the release with its own packages, from this checkout's history. It is kept for the next run. */
export function releaseFolder(): string {
  const folder = packagePath(join('.hoplab', 'bench', RELEASE));
  const complete = `${folder}.complete`;
  if (existsSync(complete)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execFileSync('sh', ['-c', 'git archive "$0" | tar -x -C "$1"', RELEASE, folder], { cwd: PACKAGE_ROOT });
  execFileSync('npm', ['run', 'predemo'], { cwd: folder, stdio: ['ignore', 2, 2] });
  writeFileSync(complete, '');
  return folder;
}
