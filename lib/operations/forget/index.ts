/** The steps that remove secrets from this machine once their lab or tenant is gone. */
import { existsSync, rmSync } from 'node:fs';
import { privatePath, writePrivateFile } from '../../base/private-files';
import { backupPath } from '../../lab/state/local';
import { statePlaceOf } from '../../lab/state/place';
import { attributesIn, holdsResources, readState } from '../../lab/state/read';
import {
  destroyNotePath,
  discardBackup,
  forgetLab,
  forgetOtherHosts,
  forgetOtherTenants,
  removeExpiredCopies,
} from '../../lab/state/secret-files';
import { keyIds, stackName } from '../../model/plan/names';
import type { ForgetHostsInput, ForgetTenantsInput } from '../../model/steps/inputs';
import type { StackName } from '../../model/stored/hook-inputs';
import { STATE_NAMES } from '../../model/stored/state-names';
import { localState } from '../../model/stored/state-place';

export function forgetHosts({ lab, hosts }: ForgetHostsInput): void {
  forgetOtherHosts(lab, hosts);
}

export function forgetTenants({ lab, part, tenants, removal }: ForgetTenantsInput): void {
  removeExpiredCopies(stackName(lab, part));
  if (removal !== '') discardBackup(lab, part);
  if (part === 'cluster') return;
  forgetOtherTenants(lab, tenants);
  // It holds every tenant's keys, and each plan of the cluster stack writes it again.
  if (removal !== '') rmSync(privatePath('access', lab, 'cluster.json'), { force: true });
}

/** Runs when the operator's key is destroyed, which a change of layout does not do. */
export function noteDestroy({ lab }: StackName): void {
  writePrivateFile(destroyNotePath(lab), '');
}

/** The stored state shows only what earlier runs destroyed: in S3, and with OpenTofu, it is written late. */
async function hasKeys(lab: string): Promise<boolean> {
  if (existsSync(destroyNotePath(lab))) return false;
  return (
    keyIds.operator in attributesIn(await readState(lab, 'lab'), 'tls_private_key', STATE_NAMES.keys, 'id')
  );
}

/** The last hook of a destroy. The cluster stack usually goes first, and then the lab still needs its files. */
export async function forgetStack({ lab, part }: StackName): Promise<void> {
  // A deploy that changes the layout replaces the hook's block.
  if (part === 'lab' && (await hasKeys(lab))) return;
  if (part === 'lab' || !holdsResources(await readState(lab, 'lab'))) forgetLab(lab);
  if (statePlaceOf(lab) !== 'local') return;
  // It holds the lab's keys too, and after a destroy of AWS alone no other hook would remove it.
  rmSync(backupPath(localState(stackName(lab, 'cluster'))), { force: true });
  discardBackup(lab, part);
}
