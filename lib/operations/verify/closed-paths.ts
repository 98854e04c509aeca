import { setTimeout as sleep } from 'node:timers/promises';
import { uniq, uniqBy } from 'es-toolkit';
import { get } from '../../base/records';
import type { Destination, SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';
import { deployCommand } from '../../lab/access/remedies';
import { failed, passed, type Verdict } from '../../lab/findings';
import { groupOf, pathsFrom } from '../../model/plan/paths';
import type { Host, Plan } from '../../model/plan/types';
import type { Manifest } from '../../model/stored/manifest';

/** Inside a VPC an open path answers in milliseconds, and a security group drops in silence. */
const SILENCE_MS = 3000;
const STALL_MS = 30_000;

/** One host for each security group and port in a tenant, and on the shared hosts, that `source` must not reach. */
export function forbiddenInTenant(plan: Plan, source: Host): Host[] {
  return forbidden(plan, source, (host) => (host.tenant ?? source.tenant) === source.tenant);
}

/**
 * Probing every pair would grow with the square of the lab. So each host tries all of the next tenant,
 * and a tenant's last hop and first node try everyone's nodes. The groups' comparison covers the rest.
 */
export function forbiddenInOtherTenants(plan: Plan, source: Host, tenant: string): Host[] {
  const names = Object.keys(plan.tenants);
  const next = names[(names.indexOf(tenant) + 1) % names.length];
  const { hops, nodes } = get(plan.tenants, tenant);
  const triesEveryone = source.id === hops.at(-1) || source.id === nodes[0];
  return forbidden(
    plan,
    source,
    (host) => host.tenant !== tenant && (host.tenant === next || (triesEveryone && host.role === 'node')),
  );
}

/** The mirror enters a tenant only at its public hop. */
export function forbiddenToMirror(plan: Plan, mirror: Host): Host[] {
  return forbidden(plan, mirror, (host) => host.role !== 'hop');
}

export function sshPortsOf({ instances }: Manifest, hosts: readonly Host[]): Destination[] {
  return hosts.map(({ id, sshPort }) => ({ name: id, address: get(instances, id).address, port: sshPort }));
}

/** Has the source host itself try each destination. */
export async function expectClosed(
  plan: Plan,
  source: SshConnection,
  targets: readonly Destination[],
): Promise<Verdict> {
  const answers = await answersTo(source, targets);
  const open = targets.filter((_, index) => answers[index]).map(({ name, port }) => `${name}:${port}`);
  return open.length === 0
    ? passed(`no answer from ${uniq(targets.map(({ name }) => name)).join(', ')}`)
    : failed(
        `it can reach ${open.join(', ')}`,
        `${deployCommand(plan)} restores the lab's rules; also look for routes and groups added by hand`,
      );
}

/** Whether each destination accepts or refuses a connection from the source, within `silenceMs`. */
export function answersTo(
  source: SshConnection,
  targets: readonly Destination[],
  silenceMs = SILENCE_MS,
): Promise<boolean[]> {
  const probes = targets.map((target) => answersFrom(source, target));
  const judged = new AbortController();
  const silence = caughtUp(source).then(() =>
    sleep(silenceMs, false, { signal: judged.signal }).catch(() => false),
  );
  // Once every probe has ended, the timer would only keep the process alive.
  return Promise.all(probes.map((probe) => Promise.race([probe, silence]))).finally(() => judged.abort());
}

function forbidden(plan: Plan, source: Host, isWanted: (host: Host) => boolean): Host[] {
  const permitted = pathsFrom(plan, source.group);
  const isPermitted = (host: Host): boolean =>
    permitted.some(({ to, port }) => groupOf(to) === host.group && port === host.sshPort);
  return uniqBy(
    Object.values(plan.hosts).filter((host) => host.id !== source.id && isWanted(host) && !isPermitted(host)),
    (host) => `${host.group}:${host.sshPort}`,
  );
}

/** sshd takes requests in order. Once it has answered this one, silence is not just a slow chain. */
async function caughtUp(source: SshConnection): Promise<void> {
  const { name } = source.target;
  try {
    (await source.forward({ name, address: '127.0.0.1', port: 1 }, STALL_MS)).destroy();
  } catch (error) {
    if (!(error instanceof SshError) || error.failure !== 'refused') throw error;
  }
}

async function answersFrom(source: SshConnection, target: Destination): Promise<boolean> {
  try {
    (await source.forward(target, 2 * STALL_MS)).destroy();
    return true;
  } catch (error) {
    if (!(error instanceof SshError) || error.host !== target.name) throw error;
    // A refusal comes from the target itself, so the network let the packet through.
    if (error.failure === 'refused') return true;
    if (error.failure === 'timeout' || error.failure === 'unreachable') return false;
    throw new Error(`could not try ${error.detail}`, { cause: error });
  }
}
