import type { CaRecord, PuppetCa } from '../../../clients/puppet/ca';
import type { PuppetServers } from '../../../clients/puppet/servers';
import type { Candidate, Owner } from '../../../lab/findings/candidates';
import { marksLike, withoutId } from '../../../model/plan/names';
import type { Registration } from '../../../model/stored/hook-inputs';

export async function certificateCandidates(
  { ca }: PuppetServers,
  { lab, dnsZone, mark }: Owner,
  registrations: readonly Registration<'puppet'>[],
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const [certname, record] of await ca.list()) {
    // A mark takes a call to read. The lab's domain may have changed, but not its name.
    if (!certname.includes(`.${lab}.`)) continue;
    const kind = record.state === 'requested' ? 'certificate request' : 'certificate';
    const found = { system: 'Puppet', kind, id: certname, remove: () => ca.remove(certname) } as const;
    const carried = await markOn(ca, certname, record, mark);
    if (carried) {
      const hook = registrations.find(({ name }) => name === certname);
      const isRecorded = hook && (await ca.isMarked(certname, record, [hook.instance]));
      candidates.push({
        ...found,
        hasId: carried !== withoutId(mark),
        status: isRecorded ? 'recorded' : 'stray',
      });
    } else if (certname.endsWith(`.${dnsZone}`)) {
      candidates.push({ ...found, status: (await ca.isOfALab(certname, record)) ? 'namesake' : 'unmarked' });
    }
  }
  return candidates;
}

/** A node is found by its facts, so also once its certificate is gone. */
export async function puppetDbCandidates(
  { ca, puppetdb }: PuppetServers,
  { mark }: Owner,
  registrations: readonly Registration<'puppet'>[],
): Promise<Candidate[]> {
  if (!puppetdb) return [];
  const candidates: Candidate[] = [];
  const lists = marksLike(mark).map(async (carried) =>
    (await puppetdb.markedNodes(carried)).map((certname) => ({ certname, carried })),
  );
  for (const { certname, carried } of (await Promise.all(lists)).flat()) {
    const record = await ca.find(certname);
    // The name has passed to a host that has sent no facts yet.
    if (record && !(await ca.isMarked(certname, record, [carried]))) continue;
    const isRecorded = registrations.some(({ name }) => name === certname);
    const remove = (): Promise<void> => puppetdb.deactivate(certname);
    candidates.push({
      system: 'PuppetDB',
      kind: 'node',
      id: certname,
      hasId: carried !== withoutId(mark),
      status: isRecorded ? 'recorded' : 'stray',
      // A node that still has its certificate could report, and be active again.
      goesLast: true,
      remove,
    });
  }
  return candidates;
}

/** The form of the lab's mark that a record carries, if any. */
async function markOn(
  ca: PuppetCa,
  certname: string,
  record: CaRecord,
  mark: string,
): Promise<string | undefined> {
  for (const each of marksLike(mark)) if (await ca.isMarked(certname, record, [each])) return each;
  return undefined;
}
