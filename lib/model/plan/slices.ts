/** Cuts each step's part out of the Plan: the fields that it needs, of the hosts and tenants that it touches. */
import { keyBy, mapValues, pick, pickBy } from 'es-toolkit';
import { get } from '../../base/records';
import { runnerEndpoints } from '../enrolment';
import { INSTALLER, MIRROR, PROXY } from './names';
import {
  CHECK_SERVERS,
  ENROL,
  type EnrolPlan,
  type Needs,
  type PlanFor,
  type ServersPlan,
  SET_UP_HOST,
  SET_UP_SHARED_HOST,
  type SetupPlan,
  type SharedSetupPlan,
} from './needs';
import { groupOf } from './paths';
import type { Host, Plan } from './types';

/** `part` replaces the Plan's collections with some of their members. Existing hosts are left out unless it names them. */
function slice<N extends Needs>(needs: N, plan: Plan, part: Partial<Plan>): PlanFor<N> {
  const narrowed = { ...plan, existing: {}, ...part };
  return {
    ...pick(narrowed, [...needs.plan, 'existing']),
    hosts: mapValues(narrowed.hosts, (host) => pick(host, needs.host)),
    tenants: mapValues(narrowed.tenants, (tenant) => pick(tenant, needs.tenant)),
    proxy: plan.proxy && pick(plan.proxy, needs.proxy),
  };
}

/** The tenant's own part and the shared one, and nothing of the other tenants. */
export function tenantSlice(plan: Plan, tenant: string): SetupPlan {
  return slice(SET_UP_HOST, plan, { ...visibleTo(plan, tenant), tenants: pick(plan.tenants, [tenant]) });
}

export function sharedHostSlice(plan: Plan, id: string): SharedSetupPlan {
  if (id === MIRROR) return slice(SET_UP_SHARED_HOST, plan, { existing: plan.existing });
  if (id === INSTALLER) return slice(SET_UP_SHARED_HOST, plan, { ...visibleTo(plan), tenants: {} });
  return slice(SET_UP_SHARED_HOST, plan, { hosts: pick(plan.hosts, [id]) });
}

export function serversSlice(plan: Plan): ServersPlan {
  return slice(CHECK_SERVERS, plan, { hosts: waysToServers(plan), tenants: {} });
}

export function nodeSlice(plan: Plan, { id, tenant = '' }: Host): EnrolPlan {
  return slice(ENROL, plan, { hosts: waysToServers(plan, id), tenants: pick(plan.tenants, [tenant]) });
}

/** What is shared, and what is this tenant's. */
function visibleTo(plan: Plan, tenant?: string): Pick<Plan, 'groups' | 'hosts' | 'paths'> {
  const own = <T extends { tenant?: string }>(record: Readonly<Record<string, T>>): Record<string, T> =>
    pickBy(record, (item) => (item.tenant ?? tenant) === tenant) as Record<string, T>;
  const groups = own(plan.groups);
  const isOutsideOrOwn = (group: string | undefined): boolean => group === undefined || group in groups;
  return {
    groups,
    hosts: own(plan.hosts),
    paths: plan.paths.filter(({ from, to }) => isOutsideOrOwn(groupOf(from)) && isOutsideOrOwn(groupOf(to))),
  };
}

/** The hosts on the way to the proxy, to any server inside the lab, and to `alsoTo`. */
function waysToServers(plan: Plan, alsoTo?: string): Record<string, Host> {
  const wayTo = (id: string | undefined): Host[] => {
    const host = id === undefined ? undefined : get(plan.hosts, id);
    return host ? [...wayTo(host.via), host] : [];
  };
  const ends = [plan.proxy && PROXY, alsoTo, ...runnerEndpoints(plan).map(({ via }) => via)];
  return keyBy(ends.flatMap(wayTo), (host) => host.id);
}
