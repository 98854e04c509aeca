import type { Command } from 'commander';
import { duration } from '../base/duration';
import { when } from '../base/records';
import { labCommand } from '../lab/state/stacks';
import type { RunResult } from '../operations/deploy/types';
import { addLabCommand } from './run-lab';

export function addCommand(program: Command): void {
  addLabCommand(
    program,
    'deploy',
    'show what would change in a lab, ask, then build, set up and verify it',
    report,
  );
}

function report({ plan, hasChanged, ms, outputs, awaitsCluster }: RunResult): string[] {
  const { lab } = plan;
  const hosts = Object.values(plan.hosts);
  const host = hosts.find(({ role }) => role === 'node') ?? hosts[0];
  const next = [
    ...when(awaitsCluster, [
      `npx hoplab openshift install ${lab}`,
      'then deploy again, for the container groups',
    ]),
    ...when(host, [`npx hoplab ssh ${lab} ${host?.id}`, 'log in']),
    [`npx hoplab inventory ${lab} > hosts.yml`, 'for Ansible'],
    [`npx hoplab verify ${lab}`, 'prove it again'],
    [labCommand('destroy', lab), 'remove it'],
  ];
  const width = Math.max(...next.map(([command = '']) => command.length));
  return [
    hasChanged
      ? `Lab ${lab} was deployed in ${duration(ms)}.`
      : `Lab ${lab} is up to date. Nothing was changed.`,
    ...Object.entries(outputs).map(([name, value]) => `  ${name} = ${JSON.stringify(value)}`),
    'Next:',
    ...next.map(([command = '', why]) => `  ${command.padEnd(width)}  # ${why}`),
  ];
}
