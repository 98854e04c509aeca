/** The checks of `doctor` that are quick, and whose failure would stop a run anyway. */
import { HoplabError } from '../../base/errors';
import { when } from '../../base/records';
import { signIn } from '../../clients/aws/identity';
import { type Check, examine } from '../../lab/findings/readiness';
import { findingLines } from '../../lab/findings/report';
import { labFromState } from '../../lab/state/lab';
import { expectedAccount } from '../../lab/state/location';
import { readLocks, refuseWhileLocked } from '../../lab/state/locks';
import { usersStack } from '../../lab/state/noted-stacks';
import { holdsResources, readState, type State } from '../../lab/state/read';
import { cdktfCommand } from '../../lab/state/stacks';
import { noteUnfinishedRun } from '../../lab/state/unfinished-run';
import { layoutOf } from '../../model/plan/layout';
import type { Plan } from '../../model/plan/types';
import { skipsServers } from '../../model/steps/switches';
import { placeName, placeOfPlan } from '../../model/stored/state-place';
import { pluginCheck, terraformCheck } from '../doctor/tools';
import { protectedError } from '../preflight/destroy';
import { provisionChecks } from '../provision/needs';
import { tasksOf } from './phases';
import type { Change, LabAction } from './types';

export async function checkTools(plan: Plan): Promise<void> {
  await requirePassing('tools', [
    terraformCheck(),
    ...(layoutOf(plan).usesSessionManager ? [pluginCheck] : []),
  ]);
}

/** Checks the credentials, the state and its lock. Returns the lab stack's state, and the account. */
export async function checkLab(plan: Plan, action: LabAction): Promise<{ state: State; account: string }> {
  const { lab } = plan;
  const place = placeOfPlan(plan);
  if (action === 'destroy' && plan.protected) throw protectedError(lab);
  // First, since a bucket cannot be read without credentials either.
  const { account } = await signIn(plan, plan.account);
  const state = await readState(lab, 'lab', place);
  if (action === 'destroy' && labFromState(state)?.manifest.plan.protected) throw protectedError(lab);
  const expected = expectedAccount(plan, state);
  if (expected && expected !== account) await signIn(plan, expected);
  if (place !== 'local') {
    await refuseWhileLocked(lab, place);
    if (!holdsResources(state) && holdsResources(await readState(lab, 'lab', 'local')))
      throw new HoplabError(
        `The state of ${lab} is on this machine, and its file names ${placeName(place)}, which has none. Nothing was changed.\n` +
          `Move it there with: ${cdktfCommand('deploy', lab)} --migrate-state`,
      );
  } else if (!usersStack(lab) && (await readLocks(lab, place)).length > 0) {
    // The system's own lock ends with its process. If that is alive, Terraform will say so.
    noteUnfinishedRun(lab);
  }
  return { state, account };
}

/** Whether jobs are to run on the lab's own OpenShift, which has yet to be installed in it. */
export async function awaitsCluster(plan: Plan): Promise<boolean> {
  if (!plan.openshift || !plan.cluster) return false;
  const { lacksOwnCluster } = await import('../../clients/kubernetes/kubeconfig');
  return lacksOwnCluster(plan) && !holdsResources(await readState(plan.lab, 'cluster'));
}

/** Those outside the lab. One inside it may be waiting for this very deploy. */
export async function checkServers(plan: Plan): Promise<void> {
  if (skipsServers()) return;
  const { serverChecks } = await import('../doctor/servers');
  await requirePassing(plan.lab, serverChecks(plan, Promise.resolve('the deploy checks it')));
}

/** A replaced node is gone before Terraform's own check of this could run. */
export async function checkProvisioning(plan: Plan, changes: readonly Change[]): Promise<void> {
  const tenants = tasksOf(changes, []).flatMap(({ phase, key }) => when(phase === 'provisioning', key));
  const steps = tenants.flatMap((name) => plan.tenants[name]?.provision ?? []);
  await requirePassing(plan.lab, provisionChecks({ steps }));
}

async function requirePassing(place: string, checks: readonly Check[]): Promise<void> {
  const failures = (await examine(place, checks)).filter(({ status }) => status === 'failed');
  if (failures.length > 0)
    throw new HoplabError(
      ['A check failed, so nothing was changed.', ...failures.flatMap(findingLines)].join('\n'),
    );
}
