import { assignDevices } from '../../model/plan/disks';
import { DISKS_BLOCK } from '../../model/stored/resource-names';
import { attributesIn, type State } from './read';

/** What `check-state` tells Terraform about the data disks. `wanted` are the ids of those in the file. */
export function surveyDisks(
  state: State,
  wanted: readonly string[],
): { diskDevices: string; diskZones: string } {
  const held = attributesIn<string>(state, 'aws_volume_attachment', DISKS_BLOCK, 'device_name');
  return {
    diskDevices: JSON.stringify(assignDevices(wanted, held)),
    diskZones: JSON.stringify(attributesIn(state, 'aws_ebs_volume', DISKS_BLOCK, 'availability_zone')),
  };
}
