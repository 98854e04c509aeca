import { Annotations } from 'cdktf';
import type { Construct } from 'constructs';
import { leaveNote } from '../constructs/stack-note';
import { unlockCommand } from '../lib/lab/state/locks';
import { stateWarnings } from '../lib/lab/state/warnings';
import { buildPlan } from '../lib/model/plan';
import { readFromFiles } from '../lib/model/plan/checked';
import type { Environment } from '../lib/model/settings/types';
import { AWS_ONLY_VARIABLE, isSwitchedOn } from '../lib/model/steps/switches';
import { ClusterStack } from './cluster-stack';
import { LabStack } from './lab-stack';

export interface LabStacks {
  readonly lab: LabStack;
  /** Left out only under HOPLAB_AWS_ONLY. */
  readonly cluster?: ClusterStack;
}

/** Adds a lab's two stacks, even an empty one: cdktf destroys nothing of a stack that leaves the app. */
export function addLab(app: Construct, environment: Environment): LabStacks {
  const plan = buildPlan(environment);
  const lab = new LabStack(app, { plan });
  if (!readFromFiles.has(environment))
    leaveNote(lab, { lab: plan.lab, part: 'lab', isUsersStack: false, environment });
  const notes = Annotations.of(lab);
  for (const warning of stateWarnings(environment)) notes.addWarning(warning);
  // Terraform's own message does not say how.
  if (plan.state)
    notes.addInfo(`If a killed run has left the state locked, release it with: ${unlockCommand(plan.lab)}`);
  if (!isSwitchedOn(AWS_ONLY_VARIABLE)) return { lab, cluster: new ClusterStack(app, { plan, lab }) };
  notes.addWarning(
    `${AWS_ONLY_VARIABLE} is set: the cluster and all servers are left alone. Clear them later with: npx hoplab sweep ${plan.lab} --remove`,
  );
  return { lab };
}
