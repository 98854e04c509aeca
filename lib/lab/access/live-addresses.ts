import { mapValues } from 'es-toolkit';
import { withEc2 } from '../../clients/aws/client';
import { layoutOf } from '../../model/plan/layout';
import type { DeployedLab } from '../../model/stored/manifest';

/** A host that was stopped and started has a new public address, and a destroy does not update the Manifest. */
export async function withLiveAddresses(lab: DeployedLab): Promise<DeployedLab> {
  const { plan, vpcId, instances } = lab.manifest;
  if (layoutOf(plan).entryFamily !== 4) return lab;
  const { Reservations = [] } = await withEc2(plan, (ec2) =>
    ec2.describeInstances({ Filters: [{ Name: 'vpc-id', Values: [vpcId] }] }),
  );
  const live = new Map(
    Reservations.flatMap(({ Instances = [] }) => Instances).map((each) => [
      each.InstanceId,
      each.PublicIpAddress,
    ]),
  );
  const updated = mapValues(instances, (instance) => ({
    ...instance,
    publicAddress: live.get(instance.id) ?? instance.publicAddress,
  }));
  return { ...lab, manifest: { ...lab.manifest, instances: updated } };
}
