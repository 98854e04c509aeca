import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './folders';
import { copyCheckout, pack, unpack } from './package';
import { makeProject, ROOT } from './project';

export const EXAMPLE = readFileSync(join(ROOT, 'examples', 'own-stack.ts'), 'utf8');

/** A CDKTF project with no environment file, which has hoplab from the packed tarball. */
export function ownProject() {
  const folder = scratchFolder();
  const cwd = join(folder, 'platform');
  // Only for its ways to look into the sandbox.
  const observer = makeProject('observer');
  const run = (program, args) => observer.exec(['node', ...program, ...args], { cwd, later: true });
  return {
    cwd,
    observer,
    async install() {
      mkdirSync(cwd);
      unpack(await pack(copyCheckout(join(folder, 'checkout'))), cwd);
      const config = {
        language: 'typescript',
        app: 'node --require tsx/cjs main.ts',
        sendCrashReports: 'false',
        projectId: 'platform',
      };
      writeFileSync(join(cwd, 'cdktf.json'), JSON.stringify(config));
    },
    write: (source) => writeFileSync(join(cwd, 'main.ts'), source),
    cdktf: (...args) => run([join(ROOT, 'node_modules', '.bin', 'cdktf')], args),
    hoplab: (...args) => run([join('node_modules', 'hoplab', 'scripts', 'hoplab.js')], args),
  };
}
