import type { Construct } from 'constructs';
import type { Environment } from '../lib/environment/types';
import { buildPlan } from '../lib/plan';
import { ClusterStack } from './cluster-stack';
import { LabStack } from './lab-stack';

/** Adds a lab's two stacks. There are always two: cdktf destroys nothing of a stack that leaves the app. */
export function addLab(app: Construct, environment: Environment): { lab: LabStack; cluster: ClusterStack } {
  const plan = buildPlan(environment);
  const lab = new LabStack(app, { plan });
  return { lab, cluster: new ClusterStack(app, { plan, lab }) };
}
