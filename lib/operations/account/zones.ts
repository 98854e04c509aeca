import type { EC2 } from '@aws-sdk/client-ec2';
import { attributesIn, type State } from '../../lab/state/read';

/** It has no t3 or t4g, nor most other current types. Its letter differs from account to account. */
const OLD_ZONE = 'use1-az3';

/** A lab that is already in the old zone stays, since moving it would replace its hosts. */
export function avoidedZone(state: State): string {
  const inUse = Object.values(attributesIn(state, 'aws_subnet', 'subnets', 'availability_zone_id'));
  return inUse.includes(OLD_ZONE) ? '' : OLD_ZONE;
}

/** The zones that a lab with a count of `zones` takes, in the order in which `PrivateVpc` takes them. */
export async function defaultZones(ec2: EC2, avoided: string): Promise<string[]> {
  const { AvailabilityZones = [] } = await ec2.describeAvailabilityZones({
    Filters: [{ Name: 'opt-in-status', Values: ['opt-in-not-required'] }],
  });
  return AvailabilityZones.flatMap(({ ZoneId, ZoneName = '' }) =>
    ZoneId === avoided ? [] : ZoneName,
  ).sort();
}
