import { HoplabError } from '../../base/errors';
import { labNameOf } from '../../environment/instance';
import { mendEmptiedStates } from '../../lab/state/unfinished-run';
import { synthesizeApp } from './app';
import type { RunOptions, RunResult } from './types';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Deploys or destroys a lab, on the stacks and the state that cdktf uses. It takes a name as the user gives it. */
export async function runLab(name: string, options: RunOptions): Promise<RunResult> {
  const startedAt = Date.now();
  const lab = labNameOf(name);
  const env = { ...process.env, ...options.variables };
  // Before the app, which would refuse such a state.
  const hasLostFirstRun = mendEmptiedStates(lab, console.error);
  const stopper = new AbortController();
  // Further signals change nothing: npx and a terminal both send one Ctrl-C.
  const stop = (): void =>
    stopper.abort(new HoplabError(`The ${options.action} was stopped before it changed anything.`));
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    // The rest of the code loads while the app runs.
    const [stacks, { LabRun }] = await Promise.all([
      synthesizeApp(lab, env, stopper.signal),
      import('./lab-run'),
    ]);
    return await new LabRun(lab, {
      ...options,
      env,
      startedAt,
      hasLostFirstRun,
      signal: stopper.signal,
    }).carryOut(stacks);
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}
