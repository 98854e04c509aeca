import type { Filter } from '@aws-sdk/client-ec2';
import { itemsOf, liveInstances } from '../../../clients/aws/listing';
import { DISK_TAG } from '../../../model/stored/resource-names';
import { type Clients, untilGone } from './calls';
import type { Listings } from './resource';

export const hosts = ({ ec2 }: Clients, Filters: Filter[]): Listings => ({
  instance: liveInstances(ec2, { Filters }).then((found) =>
    found.map(({ InstanceId: id = '', Tags }) => ({
      id,
      Tags,
      remove: async () => {
        await ec2.terminateInstances({ InstanceIds: [id] });
        await untilGone(async () => (await liveInstances(ec2, { InstanceIds: [id] })).length > 0);
      },
    })),
  ),
  volume: itemsOf(ec2.paginateDescribeVolumes({ Filters }), (page) =>
    page.Volumes?.map(({ VolumeId: id = '', Tags, State, CreateTime }) => ({
      id,
      Tags,
      madeAt: CreateTime,
      // A root disk goes with its instance, and a data disk stays behind.
      isIncidental:
        State !== 'available' && !(State === 'in-use' && Tags?.some(({ Key }) => Key === DISK_TAG)),
      remove: () => ec2.deleteVolume({ VolumeId: id }),
    })),
  ),
});
