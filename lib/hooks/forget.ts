/** The steps that remove secrets from this machine once their lab or tenant is gone. */
import { rmSync } from 'node:fs';
import { stackName } from '../plan/names';
import { privatePath } from '../private-files';
import { backupPath } from '../state/local';
import { statePlaceOf } from '../state/place';
import { holdsResources, readState } from '../state/read';
import { discardBackup, forgetLab, forgetOtherTenants, removeExpiredCopies } from '../state/secret-files';

export interface StackName {
  readonly lab: string;
  readonly part: 'lab' | 'cluster';
}

export interface ForgetTenantsInput extends StackName {
  /** Those that stay. */
  readonly tenants: readonly string[];
  /** See `CheckResult`. */
  readonly removal: string;
}

export function forgetTenants({ lab, part, tenants, removal }: ForgetTenantsInput): void {
  const stack = stackName(lab, part);
  removeExpiredCopies(stack);
  if (removal !== '' && statePlaceOf(lab) === 'local') discardBackup(stack);
  if (part === 'cluster') return;
  forgetOtherTenants(lab, tenants);
  // It holds every tenant's keys, and each plan of the cluster stack writes it again.
  if (removal !== '') rmSync(privatePath('access', lab, 'cluster.json'), { force: true });
}

/** The last hook of a destroy. The cluster stack usually goes first, and then the lab still needs its files. */
export async function forgetStack({ lab, part }: StackName): Promise<void> {
  if (part === 'lab' || !holdsResources(await readState(lab, 'lab'))) forgetLab(lab);
  if (statePlaceOf(lab) !== 'local') return;
  // It holds the lab's keys too, and after a destroy of AWS alone no other hook would remove it.
  rmSync(backupPath(stackName(lab, 'cluster')), { force: true });
  discardBackup(stackName(lab, part));
}
