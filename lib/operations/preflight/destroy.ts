import { uniqBy } from 'es-toolkit';
import { HoplabError, requireAll } from '../../base/errors';
import { signIn } from '../../clients/aws/identity';
import { withAwx } from '../../lab/access/awx-route';
import { duringApply, labFromState } from '../../lab/state/lab';
import { holdsResources, inputsIn, readState } from '../../lab/state/read';
import { labCommand } from '../../lab/state/stacks';
import {
  AWS_ONLY_VARIABLE,
  isSwitchedOn,
  KEEP_VARIABLE,
  PROTECTED_VARIABLE,
  skipsServers,
} from '../../model/steps/switches';
import type { AwxRegistration, PreflightInput, Registration } from '../../model/stored/hook-inputs';
import { STATE_NAMES } from '../../model/stored/state-names';
import { tryServer } from '../enrol/deregister';

export function protectedError(lab: string): HoplabError {
  return new HoplabError(
    `${lab} is protected, and nothing was removed.\nTake "protected: true" out of its file, then run: ${labCommand('deploy', lab)}`,
  );
}

function clusterFirstError(lab: string): HoplabError {
  return new HoplabError(
    `The cluster stack of ${lab} is not destroyed yet, so nothing was removed from AWS. To go on, run: ${labCommand('destroy', lab)}`,
  );
}

/** The first hook of a destroy. It tries every credential that a later one will need. */
export async function preflight({ lab, part, protected: wasProtected }: PreflightInput): Promise<void> {
  const state = await duringApply(() => readState(lab, 'lab'));
  const manifest = labFromState(state)?.manifest;
  if ((manifest?.plan.protected ?? wasProtected) || isSwitchedOn(PROTECTED_VARIABLE))
    throw protectedError(lab);
  // In another account, the lab stack's refresh would take everything for gone. The cluster stack goes before that.
  if (manifest) await signIn(manifest.plan, manifest.accountId);
  if (isSwitchedOn(AWS_ONLY_VARIABLE)) return;
  const cluster = await duringApply(() => readState(lab, 'cluster'));
  // After Ctrl-C in the cluster stack, cdktf takes that one for done and starts on the lab.
  if (part === 'lab' && holdsResources(cluster)) throw clusterFirstError(lab);
  if (skipsServers()) return;

  const distinct = <T extends { access: object }>(hooks: T[]): T[] =>
    uniqBy(hooks, ({ access }) => JSON.stringify(access));
  const inAwx =
    part === 'cluster' && !isSwitchedOn(KEEP_VARIABLE)
      ? inputsIn<AwxRegistration>(cluster, STATE_NAMES.awxHooks)
      : [];
  const calls = [
    ...distinct(inputsIn<Registration>(state, STATE_NAMES.nodeHooks)).map(tryServer),
    ...distinct(inAwx.filter(({ keep }) => !keep)).map(({ access }) => withAwx(access, () => undefined)),
  ];
  await requireAll(
    calls,
    'Nothing was removed, because a server could not be cleaned up:',
    'Mend that, and run this again. Or stop the bill now, and leave the servers and the cluster to hoplab sweep:\n' +
      `  ${AWS_ONLY_VARIABLE}=1 ${labCommand('destroy', lab)}`,
  );
}
