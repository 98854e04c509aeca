/** Terraform deletes a security group before it updates the hosts that leave it, and AWS deletes none that is in use. */
import type { EC2, GroupIdentifier } from '@aws-sdk/client-ec2';
import { HoplabError, messageOf } from '../../base/errors';
import { NotYet, poll } from '../../base/polling';
import { except, withEc2 } from '../../clients/aws/client';
import { liveInstances } from '../../clients/aws/listing';
import { LAB_TAG } from '../../model/plan/names';
import { type GroupHookInput, KEPT_GROUPS_VARIABLE } from '../../model/stored/group-hook';

const WAIT_MS = 120_000;
/** The same run may be terminating the host. */
const GOING = ['InvalidNetworkInterfaceID.NotFound', 'IncorrectInstanceState', 'IncorrectState'];

/** The destroy hook of a rule's group. It takes the group off the lab's own hosts. */
export async function leaveGroup(input: GroupHookInput): Promise<void> {
  const kept = new Set(process.env[KEPT_GROUPS_VARIABLE]?.split(' '));
  // The file still has the group, so it goes only in a run that destroys its hosts first.
  if (kept.has(input.name)) return;
  // Hooks run side by side, and AWS sets an interface's whole list. Each takes off all that leave, or it could put one back.
  const stays = ({ GroupName = '' }: GroupIdentifier): boolean =>
    kept.has(GroupName) || !GroupName.endsWith(input.suffix);
  await withEc2(input, (ec2) => poll(WAIT_MS, () => takeOff(ec2, input, stays), { minTimeout: 500 })).catch(
    (error: unknown) => {
      throw new HoplabError(
        `Cannot take the security group ${input.name} off the lab's hosts: ${messageOf(error)}\n` +
          '  Remedy: check with hoplab doctor that your AWS credentials may change the hosts, then run this again',
      );
    },
  );
}

async function takeOff(
  ec2: EC2,
  { lab, vpcId, name }: GroupHookInput,
  stays: (group: GroupIdentifier) => boolean,
): Promise<void> {
  const Filters = [
    { Name: 'vpc-id', Values: [vpcId] },
    { Name: `tag:${LAB_TAG}`, Values: [lab] },
  ];
  const members = (await liveInstances(ec2, { Filters }))
    .filter(({ State }) => State?.Name !== 'shutting-down')
    .flatMap(({ NetworkInterfaces = [] }) => NetworkInterfaces)
    .filter(({ Groups = [] }) => Groups.some(({ GroupName }) => GroupName === name));
  for (const { NetworkInterfaceId, Groups = [] } of members) {
    const left = Groups.filter(stays).map(({ GroupId = '' }) => GroupId);
    await ec2.modifyNetworkInterfaceAttribute({ NetworkInterfaceId, Groups: left }).catch(except(...GOING));
  }
  if (members.length > 0) throw new NotYet(`AWS still shows it on ${members[0]?.NetworkInterfaceId}`);
}
