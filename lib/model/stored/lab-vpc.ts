import type { AwsAccess } from './aws-access';

/** One of a lab's VPCs, and the way to it. Destroy hooks keep this in state, so later releases must go on reading it. */
export interface LabVpc extends AwsAccess {
  readonly lab: string;
  readonly vpcId: string;
}

export function labVpc({ lab, region, role }: Omit<LabVpc, 'vpcId'>, vpcId: string): LabVpc {
  return { lab, region, role, vpcId };
}
