/** Looking at the lab's own hosts and existing ones alike. */
import { get } from '../../base/records';
import type { Source } from '../../base/sources';
import { usesWinRm } from '../settings/systems';
import { JUMP_USER, keyIds, OPERATOR_USER } from './names';
import type { DialHost, DialPlan } from './needs';
import type { ExistingHost, Host, Plan, Tenant } from './types';

export type AnyHost<Own = Host> = Own | ExistingHost;

/** A Plan, or a step's part of one. */
interface Hosts<Own> {
  readonly hosts: Readonly<Record<string, Own>>;
  readonly existing: Plan['existing'];
}

export function hostIn<Own>(plan: Hosts<Own>, id: string): AnyHost<Own> {
  return Object.hasOwn(plan.existing, id) ? get(plan.existing, id) : get(plan.hosts, id);
}

export function isExisting(host: AnyHost<DialHost>): host is ExistingHost {
  return 'hostKeys' in host;
}

/** Whether its key has a passphrase. Such a key is unlocked only in memory, in job pods and on the mirror. */
export function hasLockedKey(host: AnyHost): host is ExistingHost & { readonly key: Source } {
  return isExisting(host) && host.key !== undefined && host.passphrase !== undefined;
}

/** The hops and nodes of a tenant whose keys have a passphrase. */
export function lockedHostsOf(plan: Plan, { name }: Tenant): (ExistingHost & { readonly key: Source })[] {
  return Object.values(plan.existing)
    .filter(hasLockedKey)
    .filter(({ tenant }) => tenant === name);
}

export function nodesOf<Own>(
  plan: Hosts<Own>,
  { nodes, existingNodes }: Pick<Tenant, 'nodes' | 'existingNodes'>,
): AnyHost<Own>[] {
  return [...nodes, ...existingNodes].map((id) => hostIn(plan, id));
}

/** An existing Windows node is reached by WinRM alone. */
export function hasSsh(host: AnyHost<DialHost>): boolean {
  return !isExisting(host) || !usesWinRm(host);
}

/** The shared hosts, then each tenant's from the outside in. Terraform's own order would put hop10 before hop2. */
export function allHosts(plan: Plan): AnyHost[] {
  return [
    ...Object.values(plan.hosts).filter(({ tenant }) => tenant === undefined),
    ...Object.values(plan.tenants).flatMap((tenant) => [
      ...tenant.chain.map((id) => hostIn(plan, id)),
      ...nodesOf(plan, tenant),
    ]),
  ];
}

/** The operator administers every host. A tenant forwards through its hops and logs in to its nodes. */
export type Persona = 'operator' | 'tenant';

export function accountOn(plan: DialPlan, host: DialHost, persona: Persona): { user: string; keyId: string } {
  if (persona === 'operator' || host.tenant === undefined) {
    return { user: OPERATOR_USER, keyId: keyIds.operator };
  }
  return host.role === 'hop'
    ? { user: JUMP_USER, keyId: keyIds.jump(host.tenant) }
    : { user: get(plan.tenants, host.tenant).user, keyId: keyIds.machine(host.tenant) };
}
