// The hosts and groups inside a tenant's inventory.
import pLimit from 'p-limit';
import type { Log } from '../../../base/log';
import type { Awx, AwxObject } from '../../../clients/awx/api';
import type { AwxTenant } from '../../../clients/awx/types';
import type { Variables } from '../../../model/stored/inventory';
import { deleteObject } from './deletion';
import { describe, hasMark, namesakeError, type ObjectKind } from './objects';
import { save, type Saved } from './save';

const CALLS_AT_ONCE = 8;

/** An inventory's hosts, or its groups. */
interface Members extends ObjectKind {
  readonly wanted: ReadonlyMap<string, Variables>;
  readonly ours: ReadonlyMap<string, AwxObject>;
  readonly foreign: readonly AwxObject[];
  readonly stale: readonly AwxObject[];
}

/** Makes hoplab's hosts and groups match the tenant's. Those that users added stay as they are. */
export async function syncContents(awx: Awx, inventory: number, tenant: AwxTenant, log: Log): Promise<void> {
  const read = async (label: string, entries: [string, Variables][]): Promise<Members> => {
    const kind = { label, collection: `${label}s`, scope: { inventory } };
    const wanted = new Map(entries);
    const all = await awx.list(`${kind.collection}/`, kind.scope);
    const ours = all.filter((object) => hasMark(object, tenant.mark));
    return {
      ...kind,
      wanted,
      ours: new Map(ours.map((object) => [object.name, object])),
      foreign: all.filter((object) => !hasMark(object, tenant.mark)),
      stale: ours.filter(({ name }) => !wanted.has(name)),
    };
  };
  const wantedGroups = Object.entries(tenant.inventory.groups);
  const [hosts, groups] = await Promise.all([
    read('host', Object.entries(tenant.inventory.hosts)),
    read(
      'group',
      wantedGroups.map(([name, { vars }]) => [name, vars]),
    ),
  ]);
  refuseNamesakes(hosts, groups);

  // Removals come first, as a new host may take an old group's name. One job blocks all, so say that once.
  await inParallel(hosts.stale, (host) =>
    deleteObject(awx, hosts, host, host === hosts.stale[0] ? log : () => {}),
  );
  await inParallel(groups.stale, (group) => deleteGroupAlone(awx, inventory, group));
  const savedHosts = await saveAll(awx, hosts, tenant.mark, log);
  const savedGroups = await saveAll(awx, groups, tenant.mark, log);

  const changes = await inParallel([...savedGroups], ([name, group]) =>
    membershipChanges(awx, group, tenant.inventory.groups[name]?.hosts ?? [], savedHosts),
  );
  await inParallel(changes.flat(), ({ path, body }) => awx.call('POST', path, body));
}

/** In AWX, an inventory's hosts and groups share one set of names. */
function refuseNamesakes(...kinds: readonly Members[]): void {
  const isWanted = ({ name }: AwxObject): boolean => kinds.some(({ wanted }) => wanted.has(name));
  const taken = kinds.flatMap((kind) =>
    kind.foreign.filter(isWanted).map((object) => describe(kind, object)),
  );
  if (taken.length > 0) throw namesakeError(taken);
}

/** Not DELETE, which also takes every host and subgroup that is in no other group, whoever made it. */
async function deleteGroupAlone(awx: Awx, inventory: number, { id }: AwxObject): Promise<void> {
  try {
    await awx.call('POST', `inventories/${inventory}/groups/`, { id, disassociate: true });
  } catch (error) {
    if (await awx.exists('groups', id)) throw error;
  }
}

async function saveAll(awx: Awx, members: Members, mark: string, log: Log): Promise<Map<string, Saved>> {
  const saved = await inParallel([...members.wanted], async ([name, variables]) => {
    const fields = { name, description: mark, variables: JSON.stringify(variables, null, 2) };
    return [name, await save(awx, members, mark, fields, members.ours.get(name))] as const;
  });
  const count = (wanted: Saved['outcome']): number =>
    saved.filter(([, { outcome }]) => outcome === wanted).length;
  const [created, updated, removed] = [count('created'), count('updated'), members.stale.length];
  if (created + updated + removed > 0) {
    log(`The inventory's ${members.collection}: ${created} created, ${updated} updated, ${removed} removed`);
  }
  return new Map(saved);
}

/** The POSTs that put each of our hosts in or out of one group. */
async function membershipChanges(
  awx: Awx,
  group: Saved,
  wanted: readonly string[],
  hosts: ReadonlyMap<string, Saved>,
): Promise<{ path: string; body: object }[]> {
  const path = `groups/${group.id}/hosts/`;
  const present = new Set(group.outcome === 'created' ? [] : (await awx.list(path)).map(({ id }) => id));
  return [...hosts]
    .filter(([name, { id }]) => wanted.includes(name) !== present.has(id))
    .map(([, { id }]) => ({ path, body: present.has(id) ? { id, disassociate: true } : { id } }));
}

/** After a failure it starts no more, and lets the calls under way end before it throws. */
async function inParallel<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(CALLS_AT_ONCE);
  const failures: unknown[] = [];
  const results: R[] = [];
  const attempt = async (item: T, index: number): Promise<void> => {
    try {
      if (failures.length === 0) results[index] = await work(item);
    } catch (error) {
      failures.push(error);
    }
  };
  await Promise.all(items.map((item, index) => limit(attempt, item, index)));
  if (failures.length > 0) throw failures[0];
  return results;
}
