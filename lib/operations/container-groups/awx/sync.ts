import { HoplabError } from '../../../base/errors';
import type { Log } from '../../../base/log';
import type { Awx } from '../../../clients/awx/api';
import type { AwxTenant } from '../../../clients/awx/types';
import type { AwxOwner } from '../../../model/stored/hook-inputs';
import { createClusterCredential, deleteEarlierCredentials } from './cluster-credential';
import { syncContents } from './contents';
import { waitUntilGone } from './deletion';
import {
  describe,
  findObjects,
  type Found,
  markedOverride,
  namesakeError,
  type TenantObjects,
} from './objects';
import { save } from './save';

/** Creates the tenant's objects. Those that job templates use are updated in place, so that templates and grants survive. */
export async function syncTenant(awx: Awx, tenant: AwxTenant, log: Log): Promise<void> {
  const { name, mark, machine } = tenant;
  const { organization, objects } = await checkTenant(awx, tenant, tenant.organization);
  await unlinkOrganizations(awx, objects, organization);
  for (const inventory of [...objects.inventory.ours, ...objects.inventory.foreign]) {
    if (inventory.pending_deletion) await waitUntilGone(awx, objects.inventory, inventory, log);
  }

  const put = async (found: Found, fields: object): Promise<number> => {
    const live = found.ours.filter((object) => !object.pending_deletion);
    const existing = live.find((object) => object.organization === organization) ?? live[0];
    const { id, outcome } = await save(awx, found, mark, { name, ...fields }, existing);
    if (outcome !== 'unchanged') {
      log(`${outcome === 'created' ? 'Created' : 'Updated'} ${describe(found, { name, id })}`);
    }
    return id;
  };
  const owned = { description: mark, organization };

  const credential = await createClusterCredential(awx, objects.cluster, tenant);
  log(`Created ${describe(objects.cluster, { name, id: credential })}`);
  const group = await put(objects.group, {
    is_container_group: true,
    credential,
    pod_spec_override: markedOverride(tenant),
    // Over the quota, AWX would start a job, be refused its pod, and start it again without end.
    max_concurrent_jobs: tenant.maxJobs,
  });
  await deleteEarlierCredentials(awx, objects.cluster, tenant, credential, log);
  await put(objects.machine, {
    ...owned,
    inputs: { username: machine.username, ssh_key_data: machine.privateKey, password: machine.password },
  });
  const inventory = await put(objects.inventory, { ...owned, prevent_instance_group_fallback: true });

  // Before the hosts, so that no job can look for them from another group.
  const links = `inventories/${inventory}/instance_groups/`;
  if (!(await isAttached(awx, links, group))) await awx.call('POST', links, { id: group });
  await syncContents(awx, inventory, tenant, log);
}

/** Finds, without changing anything, what would stop `syncTenant`. */
export async function checkTenant(
  awx: Awx,
  owner: AwxOwner,
  organizationName: string,
): Promise<{ organization: number; objects: TenantObjects }> {
  awx.requireSuperuser();
  const organization = await organizationId(awx, organizationName);
  const objects = await findObjects(awx, owner);
  const taken = Object.values(objects).flatMap((found) =>
    found.foreign.filter((object) => !object.pending_deletion).map((object) => describe(found, object)),
  );
  if (taken.length > 0) throw namesakeError(taken);
  return { organization, objects };
}

async function organizationId(awx: Awx, name: string): Promise<number> {
  const [found] = await awx.named('organizations', name);
  if (found) return found.id;
  const names = (await awx.list('organizations/')).map((organization) => organization.name);
  throw new HoplabError(
    `AWX has no organization "${name}". It has: ${names.join(', ') || 'none'}.\n` +
      '  Remedy: create it in AWX, or name one of those',
  );
}

/**
 * Release 0.1.0 linked the group to the organization, all of whose other jobs then ran in it. This must come
 * before the objects move, since they are the only record of an earlier organization.
 */
async function unlinkOrganizations(awx: Awx, objects: TenantObjects, current: number): Promise<void> {
  const [group] = objects.group.ours;
  if (!group) return;
  const earlier = Object.values(objects).flatMap(({ ours }) =>
    ours.flatMap(({ organization }) => organization ?? []),
  );
  for (const organization of new Set([current, ...earlier])) {
    const path = `organizations/${organization}/instance_groups/`;
    if (await isAttached(awx, path, group.id))
      await awx.call('POST', path, { id: group.id, disassociate: true });
  }
}

async function isAttached(awx: Awx, path: string, id: number): Promise<boolean> {
  return (await awx.list(path)).some((group) => group.id === id);
}
