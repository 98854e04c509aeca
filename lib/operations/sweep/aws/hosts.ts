import type { Filter, Instance } from '@aws-sdk/client-ec2';
import { allPages } from '../../../clients/aws/pages';
import { type Clients, isLive, untilGone } from './calls';
import { type Resource, tagsFromList } from './resource';

export async function instances({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  const list = (input: { Filters?: Filter[]; InstanceIds?: string[] }): Promise<Instance[]> =>
    allPages(
      (NextToken) => ec2.describeInstances({ ...input, NextToken }),
      ({ Reservations }) =>
        Reservations?.flatMap(({ Instances = [] }) => Instances).filter(({ State }) => isLive(State?.Name)),
    );
  return (await list({ Filters })).map(({ InstanceId: id = '', Tags }) => ({
    kind: 'instance',
    id,
    tags: tagsFromList(Tags),
    remove: async () => {
      await ec2.terminateInstances({ InstanceIds: [id] });
      await untilGone(async () => (await list({ InstanceIds: [id] })).length > 0);
    },
  }));
}

export async function volumes({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  const found = await allPages(
    (NextToken) => ec2.describeVolumes({ Filters, NextToken }),
    (page) => page.Volumes,
  );
  return found.map(({ VolumeId: id = '', Tags, State, CreateTime }) => ({
    kind: 'volume',
    id,
    tags: tagsFromList(Tags),
    madeAt: CreateTime,
    isIncidental: State !== 'available',
    remove: () => ec2.deleteVolume({ VolumeId: id }),
  }));
}
