import { HoplabError, messageOf } from '../../base/errors';
import { except, withEc2 } from '../../clients/aws/client';
import type { ProfileHookInput } from '../../model/stored/node-hooks';

/** The destroy hook of a node's `instanceProfile`. Terraform's provider changes a profile, but never takes one off. */
export function releaseProfile(input: ProfileHookInput): Promise<void> {
  return withEc2(input, async (ec2) => {
    const Filters = [
      { Name: 'instance-id', Values: [input.instanceId] },
      { Name: 'state', Values: ['associating', 'associated'] },
    ];
    const { IamInstanceProfileAssociations = [] } = await ec2.describeIamInstanceProfileAssociations({
      Filters,
    });
    for (const { AssociationId } of IamInstanceProfileAssociations)
      await ec2
        .disassociateIamInstanceProfile({ AssociationId })
        .catch(except('InvalidAssociationID.NotFound'));
  }).catch((error: unknown) => {
    throw new HoplabError(
      `Cannot take the instance profile off ${input.host}: ${messageOf(error)}\n` +
        '  Remedy: keep the policy that was printed while the file named the profile, and run this again',
    );
  });
}
