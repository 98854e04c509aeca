import { mkdirSync } from 'node:fs';
import { PACKAGE_ROOT } from '../lib/base/package-files';
import { run } from '../sandbox/run';
import { type Artifact, artifactDir, ensureBuilt } from '../sandbox/setup/cache';
import { DOWNLOAD_TIMEOUT_MS } from '../sandbox/setup/host';

/** Release 0.1.0, which deploys with cdktf alone. */
export const RELEASE = 'b85c6aa';

const checkout: Artifact = {
  name: 'release',
  description: `the commit ${RELEASE} of this checkout's history, with its own npm packages`,
  recipe: RELEASE,
  async build(dir) {
    mkdirSync(dir);
    const script = 'git -C "$0" archive "$1" | tar -x -C "$2" && cd "$2" && npm run predemo';
    await run('sh', ['-c', script, PACKAGE_ROOT, RELEASE, dir], { timeoutMs: DOWNLOAD_TIMEOUT_MS });
  },
};

export async function releaseFolder(): Promise<string> {
  await ensureBuilt(checkout);
  return artifactDir(checkout);
}
