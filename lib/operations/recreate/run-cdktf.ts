import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { HoplabError } from '../../base/errors';
import { PACKAGE_ROOT } from '../../base/package-files';
import { stackPatterns } from '../../lab/state/stacks';
import { splitLabName } from '../../model/plan/names';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export interface CdktfRun {
  readonly action: 'deploy' | 'destroy';
  /** The one stack to act on. @default both of the lab's */
  readonly part?: 'lab';
  /** Added to this process's own. @default none */
  readonly variables?: Readonly<Record<string, string>>;
}

/** Runs cdktf as a user would, with its output on stderr. */
export async function runCdktf(lab: string, { action, part, variables }: CdktfRun): Promise<void> {
  const { environment, instance = '' } = splitLabName(lab);
  const program = require.resolve('cdktf-cli/bundle/bin/cdktf', { paths: [process.cwd(), PACKAGE_ROOT] });
  const child = spawn(process.execPath, [program, action, ...stackPatterns(lab, part), '--auto-approve'], {
    env: { ...process.env, ...variables, HOPLAB_ENV: environment, HOPLAB_INSTANCE: instance },
    stdio: ['ignore', process.stderr, process.stderr],
  });
  let stoppedBy: NodeJS.Signals | undefined;
  const stop = (signal: NodeJS.Signals): void => {
    // A terminal sends Ctrl-C to cdktf too, and a second one would make Terraform drop its state.
    if (!stoppedBy && !(signal === 'SIGINT' && process.stdin.isTTY)) child.kill('SIGINT');
    stoppedBy = signal;
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  const [code] = (await once(child, 'exit')) as [number | null];
  for (const signal of SIGNALS) process.off(signal, stop);
  if (stoppedBy) throw new HoplabError(`cdktf ${action} was stopped by ${stoppedBy}. Run this again.`);
  if (code !== 0) throw new HoplabError(`cdktf ${action} failed. Its output, above, says why.`);
}
