import type {
  ListResourceRecordSetsRequest,
  ListResourceRecordSetsResponse,
  ResourceRecordSet,
} from '@aws-sdk/client-route-53';
import { allPages } from '../../aws/pages';
import { HOST_TTL, zoneComment } from '../../aws/resource-names';
import { limitPages } from '../../http/pages';
import { LAB_TAG } from '../../plan/names';
import { recordKey } from '../recorded';
import { type Clients, unlessGone } from './calls';
import { type Part, type Resource, type Surroundings, tagsOf } from './resource';

/** Zones are the whole account's. One that serves another region is another lab's, whatever its tags say. */
export async function zones(
  aws: Clients,
  isWanted: (lab: string) => boolean,
  vpcs: Promise<Resource[]>,
): Promise<Resource[]> {
  const { dns, region } = aws;
  const candidates = await allPages(
    (Marker) => dns.listHostedZones({ Marker }),
    (page) =>
      page.HostedZones?.filter(
        ({ Name = '', Config }) => Config?.PrivateZone && isWanted(Name.split('.')[0] ?? ''),
      ),
  );
  const found: Resource[] = [];
  for (const { Id = '', Name } of candidates) {
    const id = Id.replace('/hostedzone/', '');
    const [zone, tags] = await Promise.all([
      unlessGone(dns.getHostedZone({ Id: id })),
      unlessGone(dns.listTagsForResource({ ResourceType: 'hostedzone', ResourceId: id })),
    ]);
    if (!zone?.VPCs?.some(({ VPCRegion }) => VPCRegion === region)) continue;
    // The provider tags a zone only once it is in sync, which takes long enough for a kill.
    const vpc = (await vpcs.catch(() => [])).find(
      (each) =>
        zone.VPCs?.some(({ VPCId }) => VPCId === each.id) &&
        zone.HostedZone?.Config?.Comment === zoneComment(each.tags[LAB_TAG] ?? ''),
    );
    const own = tagsOf(tags?.ResourceTagSet?.Tags);
    found.push({
      kind: 'hosted zone',
      id,
      tags: { ...(own[LAB_TAG] ? {} : vpc?.tags), Name, ...own },
      parts: (lab) => records(aws, id, lab),
      remove: () => dns.deleteHostedZone({ Id: id }),
    });
  }
  return found;
}

async function records({ dns }: Clients, HostedZoneId: string, { plan }: Surroundings): Promise<Part[]> {
  const sets: ResourceRecordSet[] = [];
  let next: ListResourceRecordSetsRequest | undefined = { HostedZoneId };
  for (let count = 1; next; count += 1) {
    limitPages(count, `The list of the records in ${HostedZoneId}`);
    const page: ListResourceRecordSetsResponse = await dns.listResourceRecordSets(next);
    sets.push(...(page.ResourceRecordSets ?? []));
    const { NextRecordName: StartRecordName, NextRecordType: StartRecordType } = page;
    const StartRecordIdentifier = page.NextRecordIdentifier;
    next = page.IsTruncated
      ? { HostedZoneId, StartRecordName, StartRecordType, StartRecordIdentifier }
      : undefined;
  }
  const names = new Set(Object.values(plan.hosts).map(({ fqdn }) => `${fqdn}.`));
  return sets
    .filter(({ Name = '', Type, TTL }) => Type === 'A' && (TTL === HOST_TTL || names.has(Name)))
    .map((ResourceRecordSet) => ({
      kind: 'DNS record',
      id: recordKey(HostedZoneId, ResourceRecordSet.Name, ResourceRecordSet.Type),
      remove: () =>
        dns.changeResourceRecordSets({
          HostedZoneId,
          ChangeBatch: { Changes: [{ Action: 'DELETE', ResourceRecordSet }] },
        }),
    }));
}
