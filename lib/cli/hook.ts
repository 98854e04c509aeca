import { resolve } from 'node:path';
import { Argument, type Command } from 'commander';
import { useStatePlace } from '../lab/state/place';
import type { StepName } from '../model/steps/names';
import { SAVED_PLAN_VARIABLE, STEP_FAILED } from '../model/steps/variables';
import type { StatePlace } from '../model/stored/state-place';
import { STEPS } from './steps';

export function addCommand(program: Command): void {
  program
    .command('hook', { hidden: true })
    .description('what Terraform runs during a deploy and a destroy')
    .requiredOption('--project <folder>', 'where the paths in the environment file start')
    .requiredOption('--state <json>', "where the lab's state is")
    .addArgument(new Argument('<step>').choices(Object.keys(STEPS)))
    .action((step: StepName, { project, state }: { project: string; state: string }) => {
      // Terraform runs this in the stack's folder.
      process.env.CDKTF_OUTDIR = resolve('..', '..');
      process.chdir(project);
      useStatePlace(JSON.parse(state) as StatePlace);
      return STEPS[step]().catch((error: unknown) => {
        if (process.env[SAVED_PLAN_VARIABLE]) console.error(STEP_FAILED);
        throw error;
      });
    });
}
