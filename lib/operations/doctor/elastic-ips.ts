import type { EC2 } from '@aws-sdk/client-ec2';
import { withEc2 } from '../../clients/aws/client';
import { instancesWhere } from '../../clients/aws/listing';
import { failed, passed, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';
import type { Plan } from '../../model/plan/types';
import { isOwn } from '../account/usage';

export function elasticIpChecks(plan: Plan, labId: Promise<string | undefined>): Check[] {
  const check = async (ec2: EC2, id: string): Promise<Verdict> => {
    const { Addresses: [address] = [] } = await ec2.describeAddresses({
      Filters: [{ Name: 'allocation-id', Values: [id] }],
    });
    if (!address)
      return failed(
        `${plan.region} has no ${id} in this account`,
        'mend elasticIp, or allocate an address there',
      );
    const { AssociationId, InstanceId, NetworkInterfaceId, PublicIp } = address;
    if (!AssociationId) return passed(`${PublicIp} is free`);
    const [holder] = InstanceId ? await instancesWhere(ec2, 'instance-id', [InstanceId]) : [];
    if (holder && isOwn({ ...plan, id: await labId }, holder))
      return passed(`${PublicIp} is on this lab's ${InstanceId}`);
    return failed(
      `${PublicIp} is in use by ${InstanceId || NetworkInterfaceId}`,
      'free it, or give elasticIp another',
    );
  };
  return Object.values(plan.hosts).flatMap(({ id, elasticIp }) =>
    elasticIp
      ? {
          name: `Elastic IP of ${id}`,
          run: () => withEc2(plan, (ec2) => check(ec2, elasticIp)),
          remedy: 'allow ec2:DescribeAddresses',
        }
      : [],
  );
}
