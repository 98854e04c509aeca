import { type Command, Option } from 'commander';
import { InputError } from '../base/errors';
import { WIDTH, wrap } from '../base/wrap';
import { type Environment, EnvironmentError, warningsFor } from '../environment';
import { allSettings, findSettings } from '../lab/state/settings';
import { stackPatterns } from '../lab/state/stacks';
import { stateWarnings } from '../lab/state/warnings';
import { buildPlan } from '../model/plan';
import { splitLabName } from '../model/plan/names';
import { parallelismWarnings } from '../model/plan/parallelism';
import { quotaWarnings } from '../model/plan/quotas';
import type { Plan } from '../model/plan/types';
import { estimateCost } from '../operations/cost/estimate';
import { formatCost } from '../operations/cost/format-cost';
import { toMermaid } from '../operations/drawing/mermaid';
import { drawingOf } from '../operations/drawing/model';
import { summarise } from '../operations/drawing/summary';
import { toTerminal } from '../operations/drawing/terminal';

interface CheckedLab {
  readonly environment: Environment;
  readonly plan: Plan;
}

export function addCommand(program: Command): void {
  program
    .command('check')
    .description('validate environment files, and draw each lab with its monthly cost')
    .argument('[env]', 'one environment; all of them if left out')
    .option('--json', 'print the labs, or the problems, as JSON')
    .addOption(new Option('--mermaid', 'print only a Mermaid flowchart of one lab').conflicts('json'))
    .action((name: string | undefined, { json, mermaid }: { json?: boolean; mermaid?: boolean }) =>
      json ? checkAsJson(name) : check(name, mermaid),
    );
}

function check(name: string | undefined, mermaid = false): void {
  const labs = load(name);
  if (mermaid && labs.length > 1) {
    const names = labs.map(({ plan }) => plan.lab);
    throw new InputError(
      `--mermaid draws one lab, and there are ${names.length}: ${names.join(', ')}. Name one, as in: hoplab check ${names[0]} --mermaid`,
    );
  }
  console.log(labs.map((lab) => (mermaid ? toMermaid(drawingOf(lab.plan)) : describe(lab))).join('\n\n'));
  for (const lab of labs) {
    for (const warning of allWarnings(lab)) console.error(`Warning: ${lab.plan.lab}: ${warning}`);
  }
}

function describe({ environment, plan }: CheckedLab): string {
  const picture = toTerminal(drawingOf(plan), summarise(environment, plan));
  // A command stays on one line, to be copied.
  const quotas = quotaWarnings(plan).flatMap((note) => [
    ...wrap(`Quotas: ${note}`.split(/ (?=npx )/), WIDTH),
    '',
  ]);
  return [...picture, '', ...quotas, ...formatCost(estimateCost(plan))].join('\n');
}

function checkAsJson(name: string | undefined): void {
  try {
    const labs = load(name).map(({ environment, plan }) => {
      const stacks = [...stackPatterns(plan.lab, 'lab'), ...stackPatterns(plan.lab, 'cluster')];
      return {
        environment,
        stacks,
        hosts: plan.hosts,
        cost: estimateCost(plan),
        warnings: allWarnings({ environment, plan }),
      };
    });
    printJson({ ok: true, problems: [], labs });
  } catch (error) {
    if (error instanceof InputError) {
      const problems = error instanceof EnvironmentError ? error.problems : [{ message: error.message }];
      printJson({ ok: false, problems, labs: [] });
    }
    throw error;
  }
}

function allWarnings({ environment, plan }: CheckedLab): string[] {
  const isOneOfMany = splitLabName(environment.name).instance !== undefined;
  return [
    ...warningsFor(environment),
    ...stateWarnings(environment),
    ...parallelismWarnings(plan),
    ...(isOneOfMany ? quotaWarnings(plan) : []),
  ];
}

function load(name: string | undefined): CheckedLab[] {
  const environments = name === undefined ? allSettings() : [findSettings(name)];
  return environments.map((environment) => ({ environment, plan: buildPlan(environment) }));
}

function printJson(report: object): void {
  console.log(JSON.stringify(report, null, 2));
}
