import { get } from '../../base/records';
import { holdKeysIn, holdSecret } from '../../base/secrets';
import { readKeyText, readSecret } from '../../base/sources';
import { Chain, type Route } from '../../clients/ssh/chain';
import { SshError } from '../../clients/ssh/errors';
import { unlockKey } from '../../clients/ssh/private-key';
import { accountOn, hostIn, isExisting, type Persona } from '../../model/plan/hosts';
import { layoutOf } from '../../model/plan/layout';
import { keyIds } from '../../model/plan/names';
import type { DialHost, DialPlan } from '../../model/plan/needs';
import type { Tenant } from '../../model/plan/types';
import type { DialLab } from '../../model/steps/lab';
import type { Instance, Secrets } from '../../model/stored/manifest';

/** Where the caller is. From inside the VPC, `entry` plays no part. */
export type Origin = 'outside' | 'vpc';

/** A route without the secrets that it takes. */
export type Place = Omit<Route, 'privateKeys' | 'agent'>;

/** Where a host of a deployed lab is, pinned to its lasting host key. */
export function placeOf(
  { manifest }: DialLab,
  id: string,
  persona: Persona,
  origin: Origin = 'outside',
): Place {
  const host = hostIn(manifest.plan, id);
  if (isExisting(host)) {
    const { address, port, user, hostKeys, via } = host;
    return { name: id, address, port, user, hostKeys, via };
  }
  const { plan } = manifest;
  const instance = get(manifest.instances, id);
  const isEntered = host.via === undefined && origin === 'outside';
  const way: Pick<Place, 'address' | 'session'> = isEntered
    ? entryTo(plan, id, instance)
    : { address: instance.address };
  // The operator goes straight to the lab's public hop, so that no deploy or destroy needs an existing one.
  const takesWholeChain = persona === 'tenant' && host.role === 'hop' && !way.session;
  return {
    name: id,
    ...way,
    port: host.sshPort,
    user: accountOn(manifest.plan, host, persona).user,
    hostKeys: [get(manifest.publicKeys, keyIds.host(id))],
    via: takesWholeChain ? hopBefore(plan, host) : host.via,
  };
}

function entryTo(plan: DialPlan, id: string, instance: Instance): Pick<Place, 'address' | 'session'> {
  const { region, role } = plan;
  const { usesSessionManager, entryFamily } = layoutOf(plan);
  if (usesSessionManager)
    return { address: instance.address, session: { region, ...(role && { role }), instanceId: instance.id } };
  const [address, kind] =
    entryFamily === 6 ? [instance.ipv6Address, 'IPv6'] : [instance.publicAddress, 'public'];
  if (address) return { address };
  throw new SshError(id, 'unreachable', `${instance.id} had no ${kind} address at the last deploy`);
}

/** The hops that lead to a tenant's nodes, from the outside in. */
export function chainTo(
  lab: DialLab,
  { chain }: Pick<Tenant, 'chain'>,
  persona: Persona,
  origin: Origin = 'outside',
): Route[] {
  const routes: Route[] = [];
  for (let id = chain.at(-1); id !== undefined; id = routes[0]?.via)
    routes.unshift(routeTo(lab, id, persona, origin));
  return routes;
}

/** How to reach a host and log in. An existing host's key is read now, from where the environment file said. */
export function routeTo(lab: DialLab, id: string, persona: Persona, origin: Origin = 'outside'): Route {
  holdSecretsOf(lab);
  const host = hostIn(lab.manifest.plan, id);
  const place = placeOf(lab, id, persona, origin);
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

const heldSecrets = new WeakSet<Secrets>();

/** Any of them may be sent to a host or a server, which may quote it back. */
export function holdSecretsOf({ secrets }: DialLab): void {
  if (heldSecrets.has(secrets)) return;
  heldSecrets.add(secrets);
  const { privateKeys, registryKey = '', ...passwords } = secrets;
  [...Object.values(privateKeys), registryKey].forEach(holdKeysIn);
  Object.values(passwords)
    .flatMap((byUser) => Object.values(byUser))
    .forEach(holdSecret);
}

function hopBefore(plan: DialPlan, { id, tenant = '' }: DialHost): string | undefined {
  const { chain } = get(plan.tenants, tenant);
  return chain[chain.indexOf(id) - 1];
}

const RESTART_WAIT_MS = 60_000;

/** For work on hosts that are already set up. */
export function operatorChain(lab: DialLab): Chain {
  return new Chain((id) => routeTo(lab, id, 'operator'), { waitMs: RESTART_WAIT_MS });
}

export function withOperatorChain<T>(lab: DialLab, work: (chain: Chain) => Promise<T>): Promise<T> {
  const chain = operatorChain(lab);
  return work(chain).finally(() => chain.close());
}
