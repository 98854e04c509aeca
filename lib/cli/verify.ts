import { type Command, InvalidArgumentError, Option } from 'commander';
import { admitted } from '../lab/access/admission';
import { openLab } from '../lab/state/lab';
import type { Report } from '../operations/verify/report';
import { runVerify } from '../operations/verify/run';
import { unenrolledNodes } from '../operations/verify/unenrolled';
import { withJsonFailure } from './json-failure';

interface Options {
  readonly json?: boolean;
  readonly junit?: string;
  readonly draw?: boolean;
  readonly mermaid?: boolean;
  readonly wait: number;
}

export function addCommand(program: Command): void {
  program
    .command('verify')
    .description('prove every permitted path of a deployed lab, and that forbidden ones are shut')
    .argument('<env>', 'the lab')
    .option('--json', 'print the report as JSON')
    .option('--junit <file>', 'also write it as JUnit XML')
    .addOption(new Option('--draw', 'also draw the lab, with each result marked').conflicts('json'))
    .addOption(
      new Option(
        '--mermaid',
        'print that picture as a Mermaid flowchart, and the report on stderr',
      ).conflicts(['json', 'draw']),
    )
    .option('--wait <seconds>', 'how long a host may take to boot', parseSeconds, 60)
    .action(async (name: string, { json, junit, draw, mermaid, wait }: Options) => {
      const onReport = junit === undefined ? undefined : await junitWriter(junit);
      const terminalFormat = process.stderr.isTTY ? 'live' : 'plain';
      const picture = mermaid ? 'mermaid' : draw ? 'terminal' : undefined;
      const lab = await withJsonFailure(json, () => openLab(name));
      const unenrolled = await unenrolledNodes(lab.manifest.plan);
      await admitted(lab, () =>
        runVerify(lab, {
          format: json ? 'json' : terminalFormat,
          waitMs: wait * 1000,
          picture,
          unenrolled,
          onReport,
        }),
      );
    });
}

/** It empties the file now, so that a bad path costs no run, and an earlier run's report is never taken for this one's. */
async function junitWriter(file: string): Promise<(report: Report) => void> {
  const { junitXml, verifySuite, writeJunit } = await import('../lab/findings/junit');
  writeJunit(file, '');
  return ({ lab, findings }) => writeJunit(file, junitXml(verifySuite(lab, findings)));
}

function parseSeconds(text: string): number {
  if (!/^\d{1,5}$/.test(text)) throw new InvalidArgumentError('Give a whole number of seconds, such as 120.');
  return Number(text);
}
