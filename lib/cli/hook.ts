import { Argument, type Command } from 'commander';
import { type StepName, STEPS } from '../hooks/steps';

export function addCommand(program: Command): void {
  program
    .command('hook', { hidden: true })
    .description('what Terraform runs during cdktf deploy and destroy')
    .requiredOption('--project <folder>', 'where the paths in the environment file start')
    .addArgument(new Argument('<step>').choices(Object.keys(STEPS)))
    .action((step: StepName, { project }: { project: string }) => {
      process.chdir(project);
      return STEPS[step]();
    });
}
