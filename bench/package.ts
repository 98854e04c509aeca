import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, packagePath } from '../lib/base/package-files';
import { inScratchFolder } from './compare';

/** What npm links `hoplab` to, from the project's folder. */
export const INSTALLED_PROGRAM = 'node_modules/hoplab/scripts/hoplab.js';

/** Works in a project that has the tarball of `npm pack`. It finds the checkout's other packages one folder up. */
export function withPackage<T>(work: (project: string) => T | Promise<T>): Promise<T> {
  return inScratchFolder((folder) => {
    const project = join(folder, 'project');
    const installed = join(project, 'node_modules', 'hoplab');
    mkdirSync(installed, { recursive: true });
    symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
    const pack = ['pack', '--silent', '--pack-destination', folder];
    const tarball = execFileSync('npm', pack, { cwd: PACKAGE_ROOT, encoding: 'utf8' }).trim();
    execFileSync('tar', ['-xzf', join(folder, tarball), '--strip-components=1', '-C', installed]);
    return work(project);
  });
}
