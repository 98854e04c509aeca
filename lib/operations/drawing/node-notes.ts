/** What the file gives a tenant's nodes and runs on them. Variables and the text of commands are left out. */
import { commas, groupBy } from '../../base/lists';
import { get } from '../../base/records';
import { nodesOf } from '../../model/plan/hosts';
import type { Host, Plan, Tenant } from '../../model/plan/types';
import type { UserCheck } from '../../model/settings/types';
import type { Note } from './types';
import { nodeList } from './words';

export function nodeNotes(plan: Plan, tenant: Tenant): Note[] {
  const built = tenant.nodes.map((id) => get(plan.hosts, id));
  const groups = groupBy(
    nodesOf(plan, tenant).flatMap(({ id, groups: own = [] }) => own.map((group) => ({ id, group }))),
    ({ group }) => group,
  );
  const alike = (label: string, describe: (host: Host) => string): Note[] =>
    [...groupBy(built, describe)]
      .filter(([text]) => text)
      .map(([text, same]) => [label, `${nodeList(same.map(({ id }) => id))}: ${text}`]);
  return [
    ...[...groups].map(([group, same]): Note => {
      const count = built.filter(({ countOf }) => countOf === group).length;
      const name = count > 0 ? `${group} (count ${count})` : group;
      return ['groups', `${name}: ${nodeList(same.map(({ id }) => id))}`];
    }),
    ...alike('disks', disksText),
    ...alike('profile', ({ instanceProfile = '' }) => instanceProfile),
    ...(tenant.provision ?? []).map(({ kind, file, hosts }, index): Note => [
      'steps',
      `${index + 1}. ${kind} ${file} on ${nodeList(hosts)}`,
    ]),
    ...Object.entries(tenant.checks ?? {}).map(([name, check]): Note => [
      'checks',
      `${name}: ${checkText(check)} on ${nodeList(check.hosts)}`,
    ]),
  ];
}

function disksText({ disks = {} }: Host): string {
  return commas(
    ...Object.entries(disks).map(
      ([name, { sizeGb, mount }]) => `${name} ${sizeGb} GB ${mount ? `at ${mount}` : 'raw'}`,
    ),
  );
}

/** A URL's query may hold a token, and charts are made to be passed on. */
function checkText({ url, connect, puppet }: UserCheck): string {
  if (url !== undefined) return `fetch ${url.replace(/[?#].*/, '')}`;
  if (connect !== undefined) return `connect to ${connect}`;
  return puppet === undefined ? 'run a command' : 'Puppet unchanged';
}
