/** Route 53 takes five calls a second from a whole account, so records are read and changed in batches. */
import type {
  ChangeAction,
  ListResourceRecordSetsResponse,
  ResourceRecordSet,
  Route53,
} from '@aws-sdk/client-route-53';
import { chunk } from 'es-toolkit';
import { limitPages } from '../http/pages';
import { HOST_TTL } from '../../model/stored/resource-names';

/** One call takes 1,000 values, and counts those of an UPSERT twice. */
const BATCH = 500;

/** A zone's A records. Their names end in a dot. */
export async function addressRecords(dns: Route53, HostedZoneId: string): Promise<ResourceRecordSet[]> {
  const sets: ResourceRecordSet[] = [];
  let page: Partial<ListResourceRecordSetsResponse> = { IsTruncated: true };
  for (let count = 1; page.IsTruncated; count += 1) {
    limitPages(count, `The list of the records in ${HostedZoneId}`);
    page = await dns.listResourceRecordSets({
      HostedZoneId,
      StartRecordName: page.NextRecordName,
      StartRecordType: page.NextRecordType,
      StartRecordIdentifier: page.NextRecordIdentifier,
    });
    sets.push(...(page.ResourceRecordSets ?? []));
  }
  return sets.filter(({ Type }) => Type === 'A');
}

/** Returns the ids of the changes, which are not in force yet. */
export async function changeRecords(
  dns: Route53,
  HostedZoneId: string,
  Action: ChangeAction,
  sets: readonly ResourceRecordSet[],
): Promise<string[]> {
  const ids: string[] = [];
  for (const some of chunk(sets, BATCH)) {
    const Changes = some.map((ResourceRecordSet) => ({ Action, ResourceRecordSet }));
    const { ChangeInfo } = await dns.changeResourceRecordSets({ HostedZoneId, ChangeBatch: { Changes } });
    ids.push(ChangeInfo?.Id ?? '');
  }
  return ids;
}

/** Without the final dot. */
export const recordName = ({ Name = '' }: ResourceRecordSet): string => Name.replace(/\.$/, '');

/** A record is a host's if it has one of `hostNames`, or the TTL that hoplab gives them. */
export const isHostRecord = (set: ResourceRecordSet, hostNames: ReadonlySet<string>): boolean =>
  set.TTL === HOST_TTL || hostNames.has(recordName(set));
