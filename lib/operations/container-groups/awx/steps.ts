/** What the cluster stack runs against AWX, once for each tenant. */
import { HoplabError, messageOf } from '../../../base/errors';
import type { Log } from '../../../base/log';
import type { AwxTenant } from '../../../clients/awx/types';
import { withApiProxy } from '../../../lab/access/api-proxy';
import { withAwx } from '../../../lab/access/awx-route';
import { readLab } from '../../../lab/state/lab';
import type { AwxInput } from '../../../model/steps/inputs';
import { isSwitchedOn, KEEP_VARIABLE, SKIP_VARIABLE } from '../../../model/steps/switches';
import type { AwxRegistration } from '../../../model/stored/hook-inputs';
import type { DeployedLab } from '../../../model/stored/manifest';
import { checkClusterCa } from './cluster-ca';
import { removeTenant } from './remove';
import { checkTenant, syncTenant } from './sync';
import { awxTenant, clusterCredential } from './tenant';

/** Comes before the destroy hook is made. One that named a wrong server would block the deploy that mends it. */
export async function checkAwx(input: AwxInput): Promise<void> {
  const lab = await readLab(input.lab);
  const tenant = wantedFor(lab, input);
  await withAwx(input.access, (awx) => checkTenant(awx, tenant, tenant.organization));
  // From here, AWX's own address for the API may lead to another server.
  if (!lab.manifest.plan.awx?.clusterUrl)
    await withApiProxy(lab, (proxy) => checkClusterCa(tenant.cluster, proxy));
}

export async function syncAwx(input: AwxInput, log: Log): Promise<void> {
  const tenant = wantedFor(await readLab(input.lab), input);
  await withAwx(input.access, (awx) => syncTenant(awx, tenant, log));
}

export async function removeFromAwx({ access, keep, ...owner }: AwxRegistration, log: Log): Promise<void> {
  if (keep || isSwitchedOn(KEEP_VARIABLE)) return log(`AWX: kept the objects named ${owner.name}`);
  if (isSwitchedOn(SKIP_VARIABLE)) {
    return log(`LEFT BEHIND in AWX: the inventory, container group and credentials named ${owner.name}`);
  }
  try {
    await withAwx(access, (awx) => removeTenant(awx, owner, log));
  } catch (error) {
    throw new HoplabError(
      `${owner.name} was not removed from AWX. ${messageOf(error)}\n` +
        '  Its namespace and its entry in state are kept, so run the same command again.\n' +
        `  If the server is gone for good, set ${SKIP_VARIABLE}=1.`,
    );
  }
}

function wantedFor(lab: DeployedLab, input: AwxInput): AwxTenant {
  return awxTenant(lab, input.tenant, clusterCredential(lab.manifest.plan, input));
}
