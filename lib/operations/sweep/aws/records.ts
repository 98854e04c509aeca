import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Route53 } from '@aws-sdk/client-route-53';
import { addressRecords, changeRecords, isHostRecord } from '../../../clients/aws/dns-records';
import type { Clients } from './calls';
import { recordKey, type Surroundings, type UntaggedPart } from './resource';

/** The hosts' records in a zone. */
export async function records(
  { dns }: Clients,
  zoneId: string,
  { plan }: Surroundings,
): Promise<UntaggedPart[]> {
  const names = new Set(Object.values(plan.hosts).map(({ fqdn }) => fqdn));
  const remove = batchedRemoval(dns, zoneId);
  return (await addressRecords(dns, zoneId))
    .filter((set) => isHostRecord(set, names))
    .map(({ Name = '' }) => ({
      kind: 'DNS record',
      id: recordKey(zoneId, Name, 'A'),
      remove: () => remove(Name),
    }));
}

/** Removals that are asked for together share their calls. */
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
    await changeRecords(dns, HostedZoneId, 'DELETE', sets);
  };
  return (name) => {
    waiting.add(name);
    return (batch ??= flush());
  };
}
