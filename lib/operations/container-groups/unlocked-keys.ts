/** The step that puts keys with a passphrase in a tenant's namespace. Terraform would keep them in state and plans. */
import { mapValues } from 'es-toolkit';
import { HoplabError } from '../../base/errors';
import type { Log } from '../../base/log';
import { get } from '../../base/records';
import { openKubernetes } from '../../clients/kubernetes/api';
import { UNLOCKED_OWNER, UNLOCKED_SECRETS } from '../../hosts/job-pod/pod-spec';
import { withApiProxy } from '../../lab/access/api-proxy';
import { readLab } from '../../lab/state/lab';
import { discardBackup } from '../../lab/state/secret-files';
import { namespaceName } from '../../model/plan/names';
import type { UnlockInput } from '../../model/steps/inputs';
import { kubeconfigPaths } from '../../model/steps/kubeconfig-paths';
import { podContents, podKeys } from './pod-contents';

export async function deliverUnlockedKeys(input: UnlockInput, log: Log): Promise<void> {
  const lab = await readLab(input.lab);
  const { plan } = lab.manifest;
  const tenant = get(plan.tenants, input.tenant);
  const { unlocked } = podKeys(plan, tenant, podContents(lab, tenant));
  const namespace = namespaceName(plan.lab, tenant.name);
  const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: UNLOCKED_OWNER, uid: input.ownerUid };

  await withApiProxy(lab, async (proxy) => {
    const call = await openKubernetes(plan.cluster?.context, proxy, kubeconfigPaths(plan));
    for (const volume of ['chain', 'keys'] as const) {
      const name = UNLOCKED_SECRETS[volume];
      const secret = {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name, ownerReferences: [owner] },
        data: mapValues(unlocked[volume], (key) => Buffer.from(key).toString('base64')),
      };
      const path = `/api/v1/namespaces/${namespace}/secrets/${name}?fieldManager=hoplab&force=true`;
      if (await call('PATCH', path, secret)) continue;
      throw new HoplabError(
        `The cluster has no namespace ${namespace}.\n  Remedy: check that KUBECONFIG names the lab's cluster, and deploy again`,
      );
    }
  });
  // It is the state before this run, in which release 0.1.0 kept these keys.
  discardBackup(plan.lab, 'cluster');
  log(`${tenant.name}: the keys that have a passphrase are unlocked in ${namespace}`);
}
