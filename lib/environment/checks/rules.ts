import { uniq } from 'es-toolkit';
import { get } from '../../base/records';
import { LIMITS } from '../../model/plan/limits';
import { WINRM_HTTP_PORT, WINRM_HTTPS_PORT } from '../../model/plan/ports';
import { boundsOf } from '../../model/settings/schema/rules';
import { selectNodes } from '../../model/settings/selection';
import { usesWinRm } from '../../model/settings/systems';
import type { TenantSettings } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

export function* checkRules({ environment }: UnderCheck): Iterable<Problem> {
  for (const [name, tenant] of Object.entries(environment.tenants)) {
    yield* checkLogins(tenant, ['tenants', name, 'rules']);
    yield* checkGroupCounts(tenant, ['tenants', name, 'rules']);
  }
}

function* checkLogins({ rules, nodes }: TenantSettings, path: KeyPath): Iterable<Problem> {
  for (const [index, { to, ports, protocol }] of rules.entries()) {
    if (protocol !== 'tcp') continue;
    const logins = selectNodes(nodes, to).flatMap((name) => {
      const node = get(nodes, name);
      const winRm = usesWinRm(node) ? [WINRM_HTTP_PORT, WINRM_HTTPS_PORT] : [];
      return [
        { name, port: node.sshPort, kind: 'SSH' },
        ...winRm.map((port) => ({ name, port, kind: 'WinRM' })),
      ];
    });
    for (const [position, [first, last]] of ports.map(boundsOf).entries()) {
      const inside = logins.filter(({ port }) => first <= port && port <= last);
      if (!inside[0]) continue;
      const { name, port, kind } = inside[0];
      const rest = rangesWithout(
        first,
        last,
        inside.map((login) => login.port),
      );
      yield {
        path: [...path, index, 'ports', position],
        message: `This opens ${port}, the ${kind} port of ${name}, and ${kind} may come only through the chain.`,
        mend: rest.length > 0 ? `Leave that port out: write ${rest.join(', ')}.` : 'Leave that port out.',
      };
    }
  }
}

function rangesWithout(first: number, last: number, holes: readonly number[]): string[] {
  const ends = [...uniq(holes).sort((a, b) => a - b), last + 1];
  return ends.flatMap((end, index) => {
    const start = (ends[index - 1] ?? first - 1) + 1;
    return start < end ? uniq([start, end - 1]).join('-') : [];
  });
}

/** Each name that a rule uses is a security group, and every node is in its tenant's group besides. */
function* checkGroupCounts({ rules, nodes }: TenantSettings, path: KeyPath): Iterable<Problem> {
  const namesOf = new Map(Object.keys(nodes).map((node): [string, string[]] => [node, []]));
  const seen = new Set<string>();
  for (const [index, rule] of rules.entries()) {
    for (const end of ['from', 'to'] as const) {
      for (const [position, name] of rule[end].entries()) {
        if (seen.has(name)) continue;
        seen.add(name);
        const members = selectNodes(nodes, [name]);
        for (const node of members) namesOf.get(node)?.push(name);
        const full = members.find((node) => namesOf.get(node)?.length === LIMITS.groupsPerHost);
        if (full === undefined) continue;
        yield {
          path: [...path, index, end, position],
          message:
            `The rules now call ${full} by ${LIMITS.groupsPerHost} names: ${namesOf.get(full)?.join(', ')}. ` +
            `Each is a security group, and AWS leaves a node room for ${LIMITS.groupsPerHost - 1}.`,
          mend: 'Use one of the earlier names here, or merge two of the groups.',
        };
      }
    }
  }
}
