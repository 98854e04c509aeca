import { type Command, Option } from 'commander';
import { HoplabError, InputError } from '../base/errors';
import { suggest } from '../base/suggest';
import { writeJunit } from '../lab/findings/junit';
import { findSettings } from '../lab/state/settings';
import { buildPlan } from '../model/plan';
import type { Plan } from '../model/plan/types';
import { recreate } from '../operations/recreate/recreate';
import { recreateXml, summaryLines } from '../operations/recreate/report';

interface Options {
  readonly tenant?: string;
  readonly node?: string;
  readonly json?: boolean;
  readonly junit?: string;
}

export function addCommand(program: Command): void {
  program
    .command('recreate')
    .description('destroy, deploy and verify a lab without asking. It may be absent or half built')
    .argument('<env>', 'the lab')
    .option('--tenant <name>', "replace only this tenant's hops and nodes")
    .addOption(new Option('--node <tenant/node>', 'replace only this node').conflicts('tenant'))
    .option('--json', 'print the report as JSON')
    .option('--junit <file>', 'also write it as JUnit XML')
    .action(async (name: string, options: Options) => {
      const environment = findSettings(name);
      const hosts = chosenHosts(buildPlan(environment), options);
      // Now, so that a bad path costs no run, and an earlier run's report is never taken for this one's.
      if (options.junit !== undefined) writeJunit(options.junit, '');
      const report = await recreate(environment, hosts);
      if (options.junit !== undefined) writeJunit(options.junit, recreateXml(report));
      console.log(options.json ? JSON.stringify(report, null, 2) : summaryLines(report).join('\n'));
      const failed = report.phases.find(({ status }) => status === 'failed');
      if (failed) throw new HoplabError(failed.detail);
    });
}

function chosenHosts({ lab, tenants }: Plan, { tenant, node }: Options): readonly string[] | undefined {
  if (tenant !== undefined) {
    const found = Object.values(tenants).find(({ name }) => name === tenant);
    if (!found)
      throw new InputError(`${lab} has no tenant "${tenant}". ${suggest(tenant, Object.keys(tenants))}`);
    if (found.hops.length === 0)
      throw new InputError(`${tenant} has only existing hosts, which hoplab never replaces.`);
    return [...found.hops, ...found.nodes];
  }
  if (node === undefined) return undefined;
  const nodes = Object.values(tenants).flatMap((each) => each.nodes);
  const matches = nodes.filter((id) => id === node || id.endsWith(`/${node}`));
  if (matches.length === 1) return matches;
  throw new InputError(
    `"${node}" names ${matches.length > 0 ? 'several nodes' : 'no node'} that ${lab} builds. ${suggest(node, matches.length > 0 ? matches : nodes)}`,
  );
}
