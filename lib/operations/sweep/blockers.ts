import { HoplabError, messageOf } from '../../base/errors';
import { NotYet, poll } from '../../base/polling';
import { withEc2 } from '../../clients/aws/client';
import { readState } from '../../lab/state/read';
import type { LabVpc } from '../../model/stored/lab-vpc';
import { type Occupant, occupantsOf } from './aws/occupants';
import { recordedIds } from './recorded';

const GRACE_MS = 60_000;

/** For a destroy that has only subnets, groups, route tables and gateways left. Terraform would wait 20 minutes, and name nothing. */
export async function refuseWhileVpcBlocked(vpc: LabVpc): Promise<void> {
  const { lab, vpcId } = vpc;
  // A state that lacks the VPC, or cannot be read now, says nothing of what Terraform is about to remove.
  const recorded = recordedIds(await readState(lab, 'lab').catch(() => ({})));
  const isRecorded = (id: string): boolean => !recorded.has(vpcId) || recorded.has(id);
  let seen: string[] = [];
  await withEc2(vpc, (ec2) =>
    poll(GRACE_MS, async () => {
      const blockers = await occupantsOf(ec2, lab, vpcId, isRecorded).catch((error: unknown) => {
        // This check only saves time, so it must not be what stops a destroy.
        console.error(`Warning: cannot tell what is left in ${vpcId}: ${messageOf(error)}`);
        return [];
      });
      if (blockers.length === 0) return;
      // EC2 may list once more what has just been deleted.
      const isLasting = blockers.some(({ isLeaving, text }) => !isLeaving && seen.includes(text));
      seen = blockers.map(({ text }) => text);
      const message = whyBlocked(lab, vpcId, blockers);
      throw isLasting ? new HoplabError(message) : new NotYet(message);
    }),
  );
}

function whyBlocked(lab: string, vpcId: string, blockers: readonly Occupant[]): string {
  const remedies = blockers.map(({ isLeaving, isMarked }) => {
    if (isLeaving) return 'Give AWS a few minutes to release what it is deleting.';
    return isMarked
      ? `Remove the lab's strays with: npx hoplab sweep ${lab} --remove`
      : "Remove what is not the lab's, or ask its owner to.";
  });
  return [
    `${vpcId} cannot be deleted, because of:`,
    ...blockers.map(({ text, isMarked }) => `  ${text}${isMarked ? `, a stray of ${lab}` : ''}`),
    ...new Set(remedies),
    'Then run the same command again.',
  ].join('\n');
}
