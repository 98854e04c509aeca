import { mapValues, pick } from 'es-toolkit';
import { assignDevices } from '../../model/plan/disks';
import type { CheckResult } from '../../model/stored/queries';
import { DISKS_BLOCK } from '../../model/stored/resource-names';
import { labFromState } from './lab';
import { attributesIn, type State } from './read';

/** What `check-state` tells Terraform about the data disks. `wanted` are the ids of those in the file. */
export function surveyDisks(
  state: State,
  wanted: readonly string[],
): Pick<CheckResult, 'diskDevices' | 'diskZones' | 'rootTagged'> {
  const zones = attributesIn(state, 'aws_ebs_volume', DISKS_BLOCK, 'availability_zone');
  // A disk whose node refused to let it go is still attached, though Terraform has dropped its attachment.
  const deployed = pick(labFromState(state)?.manifest.volumes ?? {}, Object.keys(zones));
  const held = {
    ...mapValues(deployed, ({ device }) => device),
    ...attributesIn<string>(state, 'aws_volume_attachment', DISKS_BLOCK, 'device_name'),
  };
  const volumeTags = attributesIn<{ Name?: string } | null>(state, 'aws_instance', 'hosts', 'volume_tags');
  return {
    diskDevices: JSON.stringify(assignDevices(wanted, held)),
    diskZones: JSON.stringify(zones),
    rootTagged: JSON.stringify(Object.keys(volumeTags).filter((id) => !volumeTags[id]?.Name)),
  };
}

export const diskSizesIn = (state: State): Record<string, number> =>
  attributesIn(state, 'aws_ebs_volume', DISKS_BLOCK, 'size');
