import { Argument, type Command } from 'commander';
import { takeStepInput } from '../hooks/input';
import { type StepName, STEPS } from '../hooks/steps';

export function addCommand(program: Command): void {
  program
    .command('hook', { hidden: true })
    .description('what Terraform runs during cdktf deploy')
    .addArgument(new Argument('<step>').choices(Object.keys(STEPS)))
    .action((step: StepName) => STEPS[step](takeStepInput(), console.error));
}
