import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ListResourceRecordSetsResponse, ResourceRecordSet, Route53 } from '@aws-sdk/client-route-53';
import { chunk } from 'es-toolkit';
import { limitPages } from '../../../clients/http/pages';
import { HOST_TTL } from '../../../model/stored/resource-names';
import type { Clients } from './calls';
import { recordKey, type Surroundings, type UntaggedPart } from './resource';

/** Route 53 takes 1,000 values in one change. */
const BATCH = 500;

/** The hosts' records in a zone. */
export async function records(
  { dns }: Clients,
  zoneId: string,
  { plan }: Surroundings,
): Promise<UntaggedPart[]> {
  const names = new Set(Object.values(plan.hosts).map(({ fqdn }) => `${fqdn}.`));
  const remove = batchedRemoval(dns, zoneId);
  return (await addressRecords(dns, zoneId))
    .filter(({ Name = '', TTL }) => TTL === HOST_TTL || names.has(Name))
    .map(({ Name = '' }) => ({
      kind: 'DNS record',
      id: recordKey(zoneId, Name, 'A'),
      remove: () => remove(Name),
    }));
}

async function addressRecords(dns: Route53, HostedZoneId: string): Promise<ResourceRecordSet[]> {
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

/** Route 53 takes five calls a second from a whole account, so removals that are asked for together share their calls. */
function batchedRemoval(dns: Route53, HostedZoneId: string): (name: string) => Promise<void> {
  const waiting = new Set<string | undefined>();
  let batch: Promise<void> | undefined;
  const flush = async (): Promise<void> => {
    await nextTurn();
    const names = new Set(waiting);
    waiting.clear();
    batch = undefined;
    // One record that has gone meanwhile would fail its whole batch.
    const sets = (await addressRecords(dns, HostedZoneId)).filter(({ Name }) => names.has(Name));
    for (const some of chunk(sets, BATCH)) {
      const Changes = some.map((ResourceRecordSet) => ({ Action: 'DELETE' as const, ResourceRecordSet }));
      await dns.changeResourceRecordSets({ HostedZoneId, ChangeBatch: { Changes } });
    }
  };
  return (name) => {
    waiting.add(name);
    return (batch ??= flush());
  };
}
