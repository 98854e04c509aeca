import { type Command, InvalidArgumentError } from 'commander';
import { LAB_ID } from '../lab/state/lab-id';
import { findSettings } from '../lab/state/settings';
import { sweep, type SweepOptions } from '../operations/sweep';
import { formatReport } from '../operations/sweep/report';
import { withJsonFailure } from './json-failure';

export function addCommand(program: Command): void {
  program
    .command('sweep')
    .description("list what carries a lab's mark but is not in its state, and the labs that have expired")
    .argument('<env>', 'the lab, such as dev or dev--<instance>')
    .option('--remove', 'remove what is listed; without it, nothing is changed')
    .option('--expired', 'take every lab of the environment whose lifetime has passed, whole')
    .option(
      '--claim <state>',
      "treat what is listed with this state, such as local:<id>, as this lab's own",
      parseClaim,
    )
    .option('--json', 'print JSON')
    .action(async (name: string, options: SweepOptions & { json?: boolean }) => {
      const report = await withJsonFailure(options.json, () =>
        sweep(findSettings(name), options, console.error),
      );
      console.log(options.json ? JSON.stringify(report, null, 2) : formatReport(report, options));
      for (const { system, message } of report.failures) console.error(`${system}: ${message}`);
      if (report.failures.length > 0) process.exitCode = 1;
    });
}

function parseClaim(text: string): string {
  if (text === 'local' || (text.startsWith('local:') && LAB_ID.test(text.slice('local:'.length))))
    return text;
  throw new InvalidArgumentError('Give the state that sweep lists for the lab: local:<id>, or local.');
}
