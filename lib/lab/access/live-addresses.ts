import { mapValues } from 'es-toolkit';
import { withEc2 } from '../../clients/aws/client';
import { instancesWhere } from '../../clients/aws/listing';
import { layoutOf } from '../../model/plan/layout';
import type { DeployedLab } from '../../model/stored/manifest';

/** A host that was stopped and started has a new public address, and a destroy does not update the Manifest. */
export async function withLiveAddresses(lab: DeployedLab): Promise<DeployedLab> {
  const { plan, vpcId, instances } = lab.manifest;
  if (layoutOf(plan).entryFamily !== 4) return lab;
  const found = await withEc2(plan, (ec2) => instancesWhere(ec2, 'vpc-id', [vpcId]));
  const live = new Map(found.map((each) => [each.InstanceId, each.PublicIpAddress]));
  const updated = mapValues(instances, (instance) => ({
    ...instance,
    publicAddress: live.get(instance.id) ?? instance.publicAddress,
  }));
  return { ...lab, manifest: { ...lab.manifest, instances: updated } };
}
