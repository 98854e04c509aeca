import type { Command } from 'commander';
import { duration } from '../base/duration';
import { labCommand } from '../lab/state/stacks';
import { addLabCommand } from './run-lab';

export function addCommand(program: Command): void {
  const description = "show what would be removed, ask, then deregister a lab's nodes and remove it";
  addLabCommand(program, 'destroy', description, ({ plan: { lab }, hasChanged, ms }) => [
    hasChanged
      ? `Lab ${lab} was destroyed in ${duration(ms)}.`
      : `Lab ${lab} is not deployed. Nothing was changed.`,
    'Next:',
    `  npx hoplab sweep ${lab}   # check that nothing is left`,
    `  ${labCommand('deploy', lab)}  # build it again`,
  ]);
}
