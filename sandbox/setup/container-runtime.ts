import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../run';
import type { Artifact } from './cache';
import { debianMirror, DOWNLOAD_TIMEOUT_MS } from './host';

const PACKAGES = ['containerd', 'containernetworking-plugins', 'runc'];

/** The machine's own packages, only unpacked: installing them would start a service, or displace Docker's. */
export const containerRuntime: Artifact = {
  name: 'container-runtime',
  description: PACKAGES.join(', '),
  recipe: PACKAGES,
  async build(dir) {
    mkdirSync(dir, { recursive: true });
    // Has apt fetch its lists, if it has none.
    await debianMirror();
    await run('apt-get', ['download', ...PACKAGES], { cwd: dir, timeoutMs: DOWNLOAD_TIMEOUT_MS });
    for (const name of readdirSync(dir)) {
      await run('dpkg-deb', ['--extract', name, '.'], { cwd: dir });
      rmSync(join(dir, name));
    }
  },
};
