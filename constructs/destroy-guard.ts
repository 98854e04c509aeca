import { Construct } from 'constructs';
import { labVpc } from '../lib/model/stored/lab-vpc';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { DestroyHook } from './destroy-hook';
import { expr, forEach, local } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { resourcesOf } from './stack-resources';

export type DestroyGuardProps = WithPlan & WithNetwork;

/**
 * Refuses to destroy a lab in which an OpenShift cluster still lives. Add it last: it depends on all else in
 * its stack, so a destroy begins with it, and removes nothing if it fails.
 */
export class DestroyGuard extends Construct {
  constructor(scope: Construct, id: string, { plan, network }: DestroyGuardProps) {
    super(scope, id);
    const dependsOn = resourcesOf(this);
    const vpcs = plan.openshift ? { openshift: labVpc(plan, network.vpc.id) } : {};
    new DestroyHook(this, STATE_NAMES.guard, {
      step: 'guard',
      forEach: forEach(local(this, 'guards', vpcs)),
      dependsOn,
      json: expr('jsonencode(each.value)'),
      triggersReplace: { vpc: network.vpc.id },
    });
  }
}
