/** A tenant's `rules`. Each name that they use is a group, so a rule stays as it is while nodes come and go. */
import { uniq, uniqBy } from 'es-toolkit';
import { boundsOf } from '../settings/schema/rules';
import { selectNodes } from '../settings/selection';
import type { TenantSettings } from '../settings/types';
import { nodeId, ruleGroupId } from './names';
import type { Group, Path } from './types';

/** `cidr` is the range of the tenant's nodes. */
export function rulesPart(
  tenant: string,
  { rules, nodes }: TenantSettings,
  cidr: string,
): { groups: Group[]; paths: Path[] } {
  const groups = uniq(rules.flatMap(({ from, to }) => [...from, ...to]))
    .sort()
    .map((name) => ({
      id: ruleGroupId(tenant, name),
      cidr,
      tenant,
      members: selectNodes(nodes, [name]).map((node) => nodeId(tenant, node)),
    }));
  const paths = rules.flatMap(({ from, to, ports, protocol }) =>
    from.flatMap((caller) =>
      to.flatMap((called) =>
        ports.map(boundsOf).map(([port, lastPort]): Path => ({
          from: { group: ruleGroupId(tenant, caller) },
          to: { group: ruleGroupId(tenant, called) },
          port,
          ...(lastPort > port && { lastPort }),
          ...(protocol === 'udp' && { udp: true }),
          purpose: 'rule',
        })),
      ),
    ),
  );
  return { groups, paths: uniqBy(paths, (path) => JSON.stringify(path)) };
}
