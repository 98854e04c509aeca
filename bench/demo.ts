import { execFileSync } from 'node:child_process';
import { PACKAGE_ROOT } from '../lib/base/package-files';
import { compare, type Comparison } from './compare';
import { RELEASE, releaseFolder } from './release';

/** Each side in its own sandbox, with all that it downloads or builds already there. */
export async function benchDemo(): Promise<Comparison> {
  const folders = [PACKAGE_ROOT, await releaseFolder()] as const;
  const run = (cwd: string, command: string): string =>
    execFileSync('sh', ['-c', `${command} 2>&1`], { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  for (const folder of folders) run(folder, 'node scripts/hoplab.js sandbox setup && npx cdktf synth');
  const lines = [0, 0];
  const demo = (side: 0 | 1) => (): void => {
    lines[side] = run(folders[side], 'npm run demo').split('\n').length - 1;
  };
  const times = await compare(1, demo(0), demo(1));
  return {
    title: `The demo, in ${lines[0]} lines, against ${RELEASE} in ${lines[1]}`,
    target: 0.7,
    ...times,
  };
}
