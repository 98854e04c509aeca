import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../lib/base/package-files';
import { BARE_ENV, compare, type Comparison } from './compare';
import { INSTALLED_PROGRAM, withPackage } from './package';

const ROUNDS = 21;
const COMMANDS = [
  { args: ['--help'], target: 3 },
  { args: ['check', 'lab'], target: 6 },
  { args: ['check'] },
];

/** Commands that people wait for, installed from the tarball, beside Node doing nothing. */
export function benchStart(): Promise<Comparison[]> {
  return withPackage(async (cwd) => {
    cpSync(packagePath('environments'), join(cwd, 'environments'), { recursive: true });
    const node = (...args: string[]): unknown =>
      execFileSync(process.execPath, args, { cwd, env: BARE_ENV, stdio: 'pipe' });
    const comparisons: Comparison[] = [];
    for (const { args, target } of COMMANDS) {
      const times = await compare(
        ROUNDS,
        () => node(INSTALLED_PROGRAM, ...args),
        () => node('-e', '0'),
      );
      comparisons.push({ title: `hoplab ${args.join(' ')}`, target, ...times });
    }
    return comparisons;
  });
}
