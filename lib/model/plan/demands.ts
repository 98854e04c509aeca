/** What a deploy asks of an account. Every plan hands it to `check-state`. */
import { isDeepStrictEqual } from 'node:util';
import { get } from '../../base/records';
import { disksIn } from './disks';
import { type Amounts, needsOf } from './quotas';
import type { Host, Plan } from './types';

/** Hosts of one shape. */
export interface Machines extends Pick<Host, 'image' | 'size' | 'diskGb'> {
  readonly ids: readonly string[];
  /** An index into the lab's availability zones. */
  readonly zone: number;
}

export interface Demands extends Pick<Plan, 'lab' | 'region' | 'role' | 'state' | 'zones' | 'kmsKey'> {
  /** Without an OpenShift cluster's machines, which a deploy does not start. */
  readonly amounts: Amounts;
  readonly machines: readonly Machines[];
  readonly dnsFirewall: boolean;
  /** The size of each data disk in GB, by its id. */
  readonly disks: Readonly<Record<string, number>>;
  /** The nodes that name each instance profile. */
  readonly profiles: Readonly<Record<string, readonly string[]>>;
}

export function demandsOf(plan: Plan): Demands {
  const { lab, region, role, state, zones, kmsKey } = plan;
  const byShape = new Map<string, Machines & { ids: string[] }>();
  for (const { id, image, size, diskGb, subnet } of Object.values(plan.hosts)) {
    const shape = { image, size, diskGb, zone: get(plan.subnets, subnet).zone };
    const key = JSON.stringify(shape);
    byShape.set(key, { ...shape, ids: [...(byShape.get(key)?.ids ?? []), id] });
  }
  return {
    ...{ lab, region, role, state, zones, kmsKey },
    amounts: needsOf({ ...plan, openshift: undefined }),
    machines: [...byShape.values()],
    dnsFirewall: plan.dnsFirewall !== undefined,
    disks: Object.fromEntries(disksIn(plan).map(({ id, sizeGb }) => [id, sizeGb])),
    profiles: profilesOf(plan),
  };
}

export function profilesOf({ hosts }: Plan): Demands['profiles'] {
  const profiles = new Map<string, string[]>();
  for (const { id, instanceProfile: name } of Object.values(hosts))
    if (name) profiles.set(name, [...(profiles.get(name) ?? []), id]);
  return Object.fromEntries(profiles);
}

/** The amounts that are more than the deployed lab's, so that a full account stops no other edit. */
export function grown({ amounts }: Demands, deployed?: Plan): Amounts {
  const met = deployed ? demandsOf(deployed).amounts : {};
  return Object.fromEntries(Object.entries(amounts).filter(([key, amount]) => amount > (met[key] ?? 0)));
}

/** The hosts that are new, or differ in `key`. A host that runs needs its image no more. */
export function changedIn({ machines }: Demands, key: 'image' | 'size', deployed?: Plan): Machines[] {
  return machines
    .map((each) => ({
      ...each,
      ids: each.ids.filter((id) => !isDeepStrictEqual(deployed?.hosts[id]?.[key], each[key])),
    }))
    .filter(({ ids }) => ids.length > 0);
}
