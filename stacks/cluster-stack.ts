import type { Construct } from 'constructs';
import { LabCluster } from '../constructs/lab-cluster';
import type { WithPlan } from '../constructs/props';
import { BaseStack } from './base-stack';
import type { LabStack } from './lab-stack';

export interface ClusterStackProps extends WithPlan {
  /** The same lab's first stack, which is deployed before this one. */
  readonly lab: LabStack;
}

/** `<env>_cluster`: everything in Kubernetes and AWX. It exists even when empty, so that it can clean up. */
export class ClusterStack extends BaseStack {
  constructor(scope: Construct, { plan, lab: labStack }: ClusterStackProps) {
    super(scope, plan, 'cluster');
    this.addDependency(labStack);
    new LabCluster(this, 'hoplab', { plan });
  }
}
