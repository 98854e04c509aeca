/** The hosts' DNS records. Terraform would make five calls for each, and two more in every plan. */
import type { ResourceRecordSet, Route53 } from '@aws-sdk/client-route-53';
import { union } from 'es-toolkit';
import { HoplabError, messageOf } from '../../base/errors';
import { NotYet, poll } from '../../base/polling';
import { except, withAws } from '../../clients/aws/client';
import { addressRecords, changeRecords, isHostRecord, recordName } from '../../clients/aws/dns-records';
import { hostRecordsIn } from '../../lab/state/host-records';
import { lastCheck, type State } from '../../lab/state/read';
import { qualifiedName } from '../../model/plan/names';
import type { HostRecords, RecordsInput, ZoneInput } from '../../model/steps/inputs';
import type { AwsAccess } from '../../model/stored/aws-access';
import { HOST_TTL } from '../../model/stored/resource-names';

/** Others in the account may be using up Route 53's five calls a second. */
const ATTEMPTS = 10;
const IN_FORCE_MS = 600_000;

export interface RecordsSurvey {
  /** The names that hoplab has given to hosts, and that may still be in the zone. */
  readonly names: readonly string[];
  /** Whether a host's record is missing or has been edited. */
  readonly hasDrifted: boolean;
}

/** Writes the records that differ, removes those of hosts that have left, and waits until that is in force. */
export function setRecords(input: RecordsInput): Promise<void> {
  const { zoneId, addresses, earlierNames } = input;
  return inZone(input, 'write', async (dns, found) => {
    const hasLeft = (name: string): boolean => earlierNames.includes(name) && !Object.hasOwn(addresses, name);
    const leaving = found.filter((set) => hasLeft(recordName(set)) && set.TTL === HOST_TTL);
    const removals = await changeRecords(dns, zoneId, 'DELETE', leaving);
    const writes = await changeRecords(dns, zoneId, 'UPSERT', lacking(input, found));
    for (const id of [...removals, ...writes]) await untilInForce(dns, id);
  });
}

function untilInForce(dns: Route53, Id: string): Promise<void> {
  return poll(IN_FORCE_MS, async () => {
    if ((await dns.getChange({ Id })).ChangeInfo?.Status === 'INSYNC') return;
    throw new NotYet(
      `Route 53 accepted the hosts' records (${Id}), but has not put them in force in ${IN_FORCE_MS / 60_000} minutes.\n` +
        '  Remedy: run this again later',
    );
  });
}

/** The zone's destroy hook. Route 53 deletes only an empty zone. */
export function removeRecords(input: ZoneInput): Promise<void> {
  return inZone(input, 'remove', async (dns, found) => {
    const names = new Set(input.hosts.map((id) => qualifiedName(id, input.zone)));
    const own = found.filter((set) => isHostRecord(set, names));
    await changeRecords(dns, input.zoneId, 'DELETE', own);
  });
}

/** For the start of a plan. A zone that cannot be read counts as right, and the provider will say what is wrong. */
export async function surveyRecords({ region, role }: AwsAccess, state: State): Promise<RecordsSurvey> {
  const wanted = hostRecordsIn(state);
  if (!wanted) return { names: [], hasDrifted: false };
  const names = union(
    JSON.parse(lastCheck(state).hostNames ?? '[]') as string[],
    Object.keys(wanted.addresses),
  );
  const found = await withAws('dns', { region, role }, (dns) => addressRecords(dns, wanted.zoneId)).catch(
    () => undefined,
  );
  if (!found) return { names, hasDrifted: false };
  const present = new Set(found.map(recordName));
  return { names: names.filter((name) => present.has(name)), hasDrifted: lacking(wanted, found).length > 0 };
}

function lacking({ addresses }: HostRecords, found: readonly ResourceRecordSet[]): ResourceRecordSet[] {
  const present = new Map(
    found
      .filter(({ TTL }) => TTL === HOST_TTL)
      .map((set) => [recordName(set), set.ResourceRecords?.map(({ Value }) => Value).join()]),
  );
  return Object.entries(addresses)
    .filter(([name, address]) => present.get(name) !== address)
    .map(([Name, Value]) => ({ Name, Type: 'A', TTL: HOST_TTL, ResourceRecords: [{ Value }] }));
}

async function inZone(
  { region, role, zoneId }: RecordsInput | ZoneInput,
  verb: 'write' | 'remove',
  work: (dns: Route53, found: readonly ResourceRecordSet[]) => Promise<void>,
): Promise<void> {
  await withAws('dns', { region, role, maxAttempts: ATTEMPTS }, async (dns) =>
    work(dns, await addressRecords(dns, zoneId)),
  )
    .catch(verb === 'remove' ? except('NoSuchHostedZone') : except())
    .catch((error: unknown) => {
      if (error instanceof NotYet) throw error;
      throw new HoplabError(
        `Cannot ${verb} the hosts' records in the zone ${zoneId}: ${messageOf(error)}\n` +
          "  Remedy: check with hoplab doctor that your AWS credentials may change the zone's records, then run this again",
      );
    });
}
