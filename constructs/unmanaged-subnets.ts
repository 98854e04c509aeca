import { Ec2Tag } from '@cdktf/provider-aws/lib/ec2-tag';
import { Construct } from 'constructs';
import { UNMANAGED_TAG } from '../lib/model/plan/names';
import { addBlock, addressOf, expr, forEachId } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';

export type UnmanagedSubnetsProps = WithPlan & WithNetwork;

/** Keeps OpenShift's load balancers out of the lab's other subnets. In a subnet's own tags, the provider would ignore this one with the installer's. */
export class UnmanagedSubnets extends Construct {
  readonly resource: Ec2Tag;

  constructor(scope: Construct, id: string, { plan, network }: UnmanagedSubnetsProps) {
    super(scope, id);
    const others = Object.values(plan.subnets).filter(
      ({ table }) => table === 'public' || table === 'private',
    );
    this.resource = addBlock(Ec2Tag, this, 'unmanaged', {
      forEach: forEachId(others.map((subnet) => subnet.id)),
      resourceId: expr(`${addressOf(network.subnets)}[each.key].id`),
      key: UNMANAGED_TAG,
      value: 'true',
    });
  }
}
