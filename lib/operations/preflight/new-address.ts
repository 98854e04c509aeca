/** The `external` program that finds the address which AWS gives a host in place of its Elastic IP. */
import { NotYet, poll } from '../../base/polling';
import { withEc2 } from '../../clients/aws/client';
import type { AddressQuery } from '../../model/stored/queries';

const WAIT_MS = 5 * 60_000;

/** Terraform takes the Elastic IP away meanwhile. A stopped host has no address. */
export function newAddress(query: AddressQuery, waitMs = WAIT_MS): Promise<{ address: string }> {
  return withEc2(query, (ec2) =>
    poll(waitMs, async () => {
      const { Reservations = [] } = await ec2.describeInstances({ InstanceIds: [query.instanceId] });
      const { PublicIpAddress: address = '', State } = Reservations[0]?.Instances?.[0] ?? {};
      if (address !== query.elasticIp && (address || State?.Name === 'stopped')) return { address };
      throw new NotYet(
        `${query.host} has got no public address in place of ${query.elasticIp}. Stop and start it, then deploy again.`,
      );
    }),
  );
}
