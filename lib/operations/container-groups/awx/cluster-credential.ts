// The credential with the cluster's token. Whoever may use it in a job can read the namespace's jump keys.
import type { Log } from '../../../base/log';
import type { Awx } from '../../../clients/awx/api';
import type { AwxTenant } from '../../../clients/awx/types';
import { deleteObject } from './deletion';
import { describe, hasMark, type ObjectKind } from './objects';

/**
 * Always a new one, which belongs to the token's superuser and to no organization. An existing credential would
 * pass the token on to every template, schedule and workflow node that has it, and to everyone with a role on it.
 */
export async function createClusterCredential(
  awx: Awx,
  kind: ObjectKind,
  tenant: AwxTenant,
): Promise<number> {
  const { url, token, ca } = tenant.cluster;
  const { id } = await awx.write('POST', `${kind.collection}/`, {
    ...kind.scope,
    name: tenant.name,
    description: tenant.mark,
    user: awx.user.id,
    // Without the CA, AWX checks no certificate, whatever verify_ssl says.
    inputs: { host: url, bearer_token: token, verify_ssl: true, ssl_ca_cert: ca },
  });
  return id;
}

/** Lists them afresh, because a POST that was carried out but not answered has left a twin. */
export async function deleteEarlierCredentials(
  awx: Awx,
  kind: ObjectKind,
  { name, mark }: AwxTenant,
  current: number,
  log: Log,
): Promise<void> {
  for (const credential of await awx.named(kind.collection, name, kind.scope)) {
    if (credential.id === current || !hasMark(credential, mark)) continue;
    await deleteObject(awx, kind, credential, log);
    log(`Removed the earlier version of ${describe(kind, credential)}`);
  }
}
