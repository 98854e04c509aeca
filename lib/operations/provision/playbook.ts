import { join, resolve } from 'node:path';
import { difference } from 'es-toolkit';
import { writePrivateFile } from '../../base/private-files';
import { get } from '../../base/records';
import { configFor } from '../../clients/ansible/config';
import { failuresIn, hostsInRecap, unmatchedPatterns } from '../../clients/ansible/output';
import { type AnsibleCall, runAnsible } from '../../clients/ansible/run';
import { untemplated } from '../../lab/inventory/jinja';
import { inventoryName } from '../../lab/inventory/tenant';
import { nodeId } from '../../model/plan/names';
import { variablesIn } from '../../model/plan/user-code';
import type { MarkedStep } from './digests';
import { stepError } from './failures';
import type { Provisioner, Run } from './types';

/** Each fork is a Python process on the operator's machine. */
const MOST_FORKS = 25;

/** Runs the playbook unmodified. A failure on one host can cut the others' plays short, so it counts for all or none. */
export const runPlaybookStep: Provisioner = async (run, step, ids) => {
  const { folder, inventory, env } = await run.ansible();
  const names = (some: readonly string[]): string =>
    some.map((id) => inventoryName(get(run.lab.manifest.plan.hosts, id))).join();
  const variables = join(folder, 'variables.json');
  writePrivateFile(variables, JSON.stringify(untemplated({ ...variablesIn(step), ...step.secretValues })));
  const others = difference(step.hosts, ids);
  const facts = {
    ANSIBLE_CACHE_PLUGIN: 'jsonfile',
    ANSIBLE_CACHE_PLUGIN_CONNECTION: join(folder, `facts-${Date.now()}`),
  };
  const deadline = AbortSignal.timeout(step.timeoutMinutes * 60_000);
  const call: AnsibleCall = {
    config: configFor(step.file),
    env: { ...env, ...(others.length > 0 && facts) },
    forks: Math.min(step.hosts.length, MOST_FORKS),
    signal: AbortSignal.any([run.signal, deadline]),
    onLine: (line) => line.trim() && run.log(`${run.tenant} | ${line}`),
  };

  // A template may read the facts of the step's other hosts, as it could when the step ran on all of them.
  if (others.length > 0)
    await runAnsible('ansible', ['-i', inventory, '-m', 'setup', names(others)], {
      ...call,
      onLine: () => {},
    });
  const { ok, lines } = await runAnsible(
    'ansible-playbook',
    ['-i', inventory, '--limit', `${names(ids)},localhost`, '-e', `@${variables}`, resolve(step.file)],
    call,
  );

  const output = lines.filter((line) => line.trim());
  if (deadline.aborted) {
    const heading = `${ids.join(', ')}: ${step.file} ran for over ${step.timeoutMinutes} min:`;
    throw stepError(
      [{ heading, output }],
      'mend the task that hangs, or give the step a higher timeoutMinutes',
    );
  }
  if (!ok) throw playbookError(run, step, ids, output);
  refuseIdleRun(run, step, ids, output);
  await run.finished(step, ids);
};

function playbookError(
  { lab, tenant }: Run,
  { file, hosts }: MarkedStep,
  ids: readonly string[],
  lines: string[],
): Error {
  const failures = failuresIn(lines).map(({ host, task, output }) => ({
    heading: `${host.replace(new RegExp(`^(.*)\\.${tenant}$`), `${tenant}/$1`)}: ${file} failed at the task "${task}":`,
    output,
  }));
  // A fault of syntax stops Ansible before it reaches a host.
  const whole = { heading: `${ids.join(', ')}: ${file} failed:`, output: lines };
  const onAll = `. If it needs all its hosts in one run: npx hoplab provision ${lab.manifest.plan.lab} ${tenant}`;
  const remedy = `mend ${file}, or what it reports${ids.length < hosts.length ? onAll : ''}`;
  return stepError(failures.length > 0 ? failures : [whole], remedy);
}

/** Ansible succeeds when a play's `hosts` match nothing. */
function refuseIdleRun(
  { lab, tenant }: Run,
  step: MarkedStep,
  ids: readonly string[],
  lines: string[],
): void {
  const unmatched = unmatchedPatterns(lines);
  const node = unmatched.find((name) => step.hosts.includes(nodeId(tenant, name)));
  if (node !== undefined) {
    const id = nodeId(tenant, node);
    const heading = `${id}: ${step.file} has a play for "${node}", and the inventory calls this node ${inventoryName(get(lab.manifest.plan.hosts, id))}.`;
    throw stepError([{ heading, output: [] }], `give the node "groups: [${node}]"`);
  }
  // A playbook may be meant for this machine alone, but not if one of its plays found no host.
  const reached = hostsInRecap(lines).filter((name) => name !== 'localhost' || unmatched.length === 0);
  if (ids.length < step.hosts.length || reached.length > 0) return;
  const heading = `${ids.join(', ')}: ${step.file} ran no task on any node:`;
  throw stepError([{ heading, output: lines }], "give the nodes the groups that the playbook's plays name");
}
