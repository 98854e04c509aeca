import { HoplabError, messageOf } from '../../base/errors';
import { withEc2 } from '../../clients/aws/client';
import type { SshConnection } from '../../clients/ssh/connection';
import { systemOf } from '../../hosts/systems';
import { attachedDisks } from '../../lab/state/attached-disks';
import type { SetupHost } from '../../model/plan/needs';
import type { SetupLab } from '../../model/steps/lab';
import { BLANK_TAG } from '../../model/stored/resource-names';

const DEVICE_WAIT_SECONDS = 300;

/** Formats, mounts and grows a node's disks. The record that a disk has been in use is a tag, which outlives the node. */
export async function setUpDisks(
  { manifest }: SetupLab,
  host: SetupHost,
  node: SshConnection,
): Promise<void> {
  const disks = attachedDisks(manifest, host);
  if (disks.length === 0) return;
  const explain = (error: unknown): never => {
    throw new HoplabError(`${host.id}: could not read or write the tags of its disks: ${messageOf(error)}`);
  };
  await withEc2(manifest.plan, async (ec2) => {
    const VolumeIds = disks.map(({ volume }) => volume.id);
    const { Volumes = [] } = await ec2.describeVolumes({ VolumeIds }).catch(explain);
    const blank = Volumes.flatMap(({ VolumeId = '', Tags = [] }) =>
      Tags.some(({ Key, Value }) => Key === BLANK_TAG && Value === 'true') ? VolumeId : [],
    );
    const specs = disks.map((disk) => ({ ...disk, isBlank: blank.includes(disk.volume.id) }));
    await systemOf(host).disks.setUp(node, specs, DEVICE_WAIT_SECONDS);
    if (blank.length > 0)
      await ec2.createTags({ Resources: blank, Tags: [{ Key: BLANK_TAG, Value: 'false' }] }).catch(explain);
  });
}
