import type { Lab } from '../manifest/types';
import { type AnyHost, hostIn, isExisting } from '../plan/hosts';
import { JUMP_USER, keyIds, OPERATOR_USER } from '../plan/names';
import type { Host, Plan } from '../plan/types';
import { get } from '../records';
import { readKeyText, readSecret } from '../sources';
import { SshError } from '../ssh/errors';
import { unlockKey } from '../ssh/private-key';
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

/** A route without the secrets that it takes. */
export type Place = Omit<Route, 'privateKeys' | 'agent'>;

/** Where a host of a deployed lab is, pinned to its lasting host key. */
export function placeOf({ manifest }: Lab, id: string, persona: Persona): Place {
  const host = hostIn(manifest.plan, id);
  if (isExisting(host)) {
    const { address, port, user, hostKeys, via } = host;
    return { name: id, address, port, user, hostKeys, via };
  }
  const instance = get(manifest.instances, id);
  const address = host.via === undefined ? instance.publicAddress : instance.address;
  if (address === '') {
    throw new SshError(id, 'unreachable', `${instance.id} had no public address at the last deploy`);
  }
  return {
    name: id,
    address,
    port: host.sshPort,
    user: accountOn(manifest.plan, host, persona).user,
    hostKeys: [get(manifest.publicKeys, keyIds.host(id))],
    // The operator goes straight to the lab's public hop, so that no deploy or destroy needs an existing one.
    via: persona === 'tenant' && host.role === 'hop' ? hopBefore(manifest.plan, host) : host.via,
  };
}

/** How to reach a host and log in. An existing host's key is read now, from where the environment file said. */
export function routeTo(lab: Lab, id: string, persona: Persona): Route {
  const host = hostIn(lab.manifest.plan, id);
  const place = placeOf(lab, id, persona);
  if (!isExisting(host)) {
    return {
      ...place,
      privateKeys: [get(lab.secrets.privateKeys, accountOn(lab.manifest.plan, host, persona).keyId)],
    };
  }
  if (!host.key) return { ...place, privateKeys: [], agent: process.env.SSH_AUTH_SOCK };
  const what = `The key for ${id}`;
  const passphrase = host.passphrase && readSecret(host.passphrase, `The passphrase for ${id}`);
  return { ...place, privateKeys: [unlockKey(readKeyText(host.key, what), passphrase, what)] };
}

function hopBefore(plan: Plan, { id, tenant = '' }: AnyHost): string | undefined {
  const { chain } = get(plan.tenants, tenant);
  return chain[chain.indexOf(id) - 1];
}

const RESTART_WAIT_MS = 60_000;

/** For work on hosts that are already set up. */
export function operatorTunnel(lab: Lab): Tunnel {
  return new Tunnel((id) => routeTo(lab, id, 'operator'), { waitMs: RESTART_WAIT_MS });
}
