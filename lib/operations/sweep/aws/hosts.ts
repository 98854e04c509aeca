import type { Filter } from '@aws-sdk/client-ec2';
import { itemsOf, liveInstances } from '../../../clients/aws/listing';
import { type Clients, untilGone } from './calls';
import { type Resource, tagsFromList } from './resource';

export async function instances({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  return (await liveInstances(ec2, { Filters })).map(({ InstanceId: id = '', Tags }) => ({
    kind: 'instance',
    id,
    tags: tagsFromList(Tags),
    remove: async () => {
      await ec2.terminateInstances({ InstanceIds: [id] });
      await untilGone(async () => (await liveInstances(ec2, { InstanceIds: [id] })).length > 0);
    },
  }));
}

export async function volumes({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  const found = await itemsOf(ec2.paginateDescribeVolumes({ Filters }), (page) => page.Volumes);
  return found.map(({ VolumeId: id = '', Tags, State, CreateTime }) => ({
    kind: 'volume',
    id,
    tags: tagsFromList(Tags),
    madeAt: CreateTime,
    isIncidental: State !== 'available',
    remove: () => ec2.deleteVolume({ VolumeId: id }),
  }));
}
