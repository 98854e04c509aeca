/** How a tenant's nodes find each other as `db` and `db.shop`. The lab's DNS zone has only the full names. */
import { get } from '../../base/records';
import { hostNames } from '../../model/plan/names';
import type { SetupPlan } from '../../model/plan/needs';
import type { StepManifest } from '../../model/steps/lab';

export interface HostsEntry {
  readonly address: string;
  readonly inventoryName: string;
  /** The full name is first, so that Kerberos and reverse lookups get what DNS gives. */
  readonly names: readonly string[];
}

export function namedNodes({ plan, instances }: StepManifest<SetupPlan>, tenant: string): HostsEntry[] {
  return get(plan.tenants, tenant).nodes.map((id) => {
    const names = hostNames(get(plan.hosts, id));
    return {
      address: get(instances, id).address,
      inventoryName: names[1],
      names: names.filter((name) => name !== 'localhost'),
    };
  });
}

export const hostsLine = ({ address, names }: HostsEntry): string => [address, ...names].join(' ');

/** The names for `no_proxy`, short ones first. One that would keep a permitted site from the proxy is left out. */
export function directNodeNames(plan: SetupPlan, tenant: string): string[] {
  const { nodes, proxiedNames = [] } = get(plan.tenants, tenant);
  const all = nodes.map((id) => hostNames(get(plan.hosts, id)));
  return [...all.map(([, , short]) => short), ...all.map(([, inventory]) => inventory)].filter(
    (name) => !proxiedNames.includes(name),
  );
}
