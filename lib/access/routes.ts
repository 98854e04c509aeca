import type { Lab } from '../manifest/types';
import { JUMP_USER, keyIds, OPERATOR_USER } from '../plan/names';
import type { Host, Plan } from '../plan/types';
import { get } from '../records';
import { SshError } from '../ssh/errors';
import { type Route, Tunnel } from '../ssh/tunnel';

/** The operator administers every host. A tenant forwards through its hops and logs in to its nodes. */
export type Persona = 'operator' | 'tenant';

export function accountOn(plan: Plan, host: Host, persona: Persona): { user: string; keyId: string } {
  if (persona === 'operator' || host.tenant === undefined) {
    return { user: OPERATOR_USER, keyId: keyIds.operator };
  }
  return host.role === 'hop'
    ? { user: JUMP_USER, keyId: keyIds.jump(host.tenant) }
    : { user: get(plan.tenants, host.tenant).user, keyId: keyIds.machine(host.tenant) };
}

/** How to reach a host of a deployed lab, pinned to its lasting host key. */
export function routeTo({ manifest, secrets }: Lab, id: string, persona: Persona): Route {
  const host = get(manifest.plan.hosts, id);
  const instance = get(manifest.instances, id);
  const { user, keyId } = accountOn(manifest.plan, host, persona);
  const address = host.via === undefined ? instance.publicAddress : instance.address;
  if (address === '') {
    throw new SshError(id, 'unreachable', `${instance.id} had no public address at the last deploy`);
  }
  return {
    name: id,
    address,
    port: host.sshPort,
    user,
    privateKey: get(secrets.privateKeys, keyId),
    hostKeys: [get(manifest.publicKeys, keyIds.host(id))],
    via: host.via,
  };
}

const RESTART_WAIT_MS = 60_000;

/** For work on hosts that are already set up. */
export function operatorTunnel(lab: Lab): Tunnel {
  return new Tunnel((id) => routeTo(lab, id, 'operator'), { waitMs: RESTART_WAIT_MS });
}
