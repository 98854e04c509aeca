import { setImmediate as nextTurn } from 'node:timers/promises';
import type {
  ListResourceRecordSetsRequest,
  ListResourceRecordSetsResponse,
  ResourceRecordSet,
  Route53,
} from '@aws-sdk/client-route-53';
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
    while (sets.length > 0) {
      const Changes = sets
        .splice(0, BATCH)
        .map((ResourceRecordSet) => ({ Action: 'DELETE' as const, ResourceRecordSet }));
      await dns.changeResourceRecordSets({ HostedZoneId, ChangeBatch: { Changes } });
    }
  };
  return (name) => {
    waiting.add(name);
    return (batch ??= flush());
  };
}
