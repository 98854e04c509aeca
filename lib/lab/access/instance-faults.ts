import type { Instance } from '@aws-sdk/client-ec2';
import { withEc2 } from '../../clients/aws/client';
import { instancesWhere } from '../../clients/aws/listing';
import { SshError } from '../../clients/ssh/errors';
import { layoutOf } from '../../model/plan/layout';
import type { DialPlan } from '../../model/plan/needs';
import type { StepManifest } from '../../model/steps/lab';
import { deployCommand, explainFailure } from './remedies';

/** A host that EC2 shows not to be where the last deploy left it. To SSH, all such hosts are just silent. */
export class InstanceError extends SshError {
  constructor(
    host: string,
    detail: string,
    readonly remedy: string,
  ) {
    super(host, 'unreachable', detail);
  }
}

/** By host id. It is empty if EC2 cannot be asked, which leaves the verdict to SSH. */
export async function askEc2(manifest: StepManifest<DialPlan>): Promise<Map<string, InstanceError>> {
  const vpcIds = [manifest.vpcId, manifest.egressVpcId].filter(Boolean);
  return withEc2(manifest.plan, (ec2) => instancesWhere(ec2, 'vpc-id', vpcIds)).then(
    (live) => instanceFaults(manifest, live),
    () => new Map(),
  );
}

export function instanceFaults(
  { plan, instances }: StepManifest<DialPlan>,
  live: readonly Instance[],
): Map<string, InstanceError> {
  const faults = new Map<string, InstanceError>();
  // Another account's credentials see no instance, and "deploy again" would be bad advice.
  if (live.length === 0) return faults;
  const byId = new Map(live.map((instance) => [instance.InstanceId, instance]));
  const deploy = deployCommand(plan);
  for (const [host, { id, publicAddress }] of Object.entries(instances)) {
    const { State, PublicIpAddress = '' } = byId.get(id) ?? {};
    const state = State?.Name ?? 'terminated';
    const isDialled = layoutOf(plan).entryFamily === 4 && plan.hosts[host]?.via === undefined;
    const blame = (detail: string, remedy: string): unknown =>
      faults.set(host, new InstanceError(host, `its instance ${id} ${detail}`, remedy));
    if (state === 'terminated' || state === 'shutting-down') blame('is terminated', `${deploy} rebuilds it`);
    else if (state === 'stopped' || state === 'stopping') {
      const start = `start it with aws ec2 start-instances --region ${plan.region} --instance-ids ${id}`;
      blame('is stopped', isDialled ? `${start}, then run ${deploy} to record its new address` : start);
    } else if (isDialled && PublicIpAddress !== '' && PublicIpAddress !== publicAddress) {
      blame(
        `has the public address ${PublicIpAddress} now, and had ${publicAddress || 'none'} at the last deploy`,
        `${deploy} records the new address`,
      );
    }
  }
  return faults;
}

/** As `explainFailure`, but for a host that does not answer, EC2 is asked first. */
export async function explainByInstance(manifest: StepManifest<DialPlan>, error: unknown): Promise<string> {
  const fault = error instanceof SshError ? (await askEc2(manifest)).get(error.host) : undefined;
  return fault ? `${fault.message}\n  Remedy: ${fault.remedy}` : explainFailure(manifest.plan, error);
}
