import pLimit from 'p-limit';
import { messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { poll } from '../../base/polling';
import { apiDeadlineMs } from '../../clients/http/client';
import { unlessGone } from './aws/calls';
import { type ResourceKind, STAGES } from './aws/resource';
import { describeThing, type Failure, type Thing } from './types';

const CALLS_AT_ONCE = 16;
/** What AWS answers while it is still letting go of something, or has too many calls. */
const BUSY =
  /DependencyViolation|InUse|IncorrectState|PriorRequestNotComplete|ExistingVpcEndpointConnections|Throttl|RequestLimitExceeded/;
/** When one of these stays, nothing of the network waits for it. */
const APART: readonly string[] = [
  'DNS record',
  'hosted zone',
  'role policy',
  'instance profile',
  'role',
  'volume',
] satisfies ResourceKind[];

/** Returns those that are gone. AWS comes last, since the way to a server or the cluster may lead through the lab. */
export async function removeThings(
  lab: string,
  things: readonly Thing[],
  failures: Failure[],
  log: Log,
): Promise<Set<Thing>> {
  const removed = new Set<Thing>();
  const attempt = async (thing: Thing, patienceMs: number): Promise<void> => {
    try {
      await (thing.system === 'AWS' ? removeFromAws(thing, patienceMs, log) : thing.remove());
      removed.add(thing);
      log(`${thing.system}: removed the ${describeThing(thing)}`);
    } catch (error) {
      const reason = messageOf(error);
      const remedy = `remove what still uses it, or get the permission, then run: npx hoplab sweep ${lab} --remove`;
      const message = `The ${describeThing(thing)} stays: ${reason}`;
      failures.push({
        system: thing.system,
        message: reason.includes('Remedy:') ? message : `${message}\n  Remedy: ${remedy}`,
      });
    }
  };
  const limit = pLimit(CALLS_AT_ONCE);
  // A zone's records go in one call if they are asked for together.
  const together = (some: readonly Thing[], patienceMs = 0): Promise<unknown> =>
    Promise.all(
      some.map((thing) =>
        thing.kind === 'DNS record' ? attempt(thing, patienceMs) : limit(attempt, thing, patienceMs),
      ),
    );
  const of = (wanted: Thing['system']): Thing[] => things.filter(({ system }) => system === wanted);

  // One by one: AWX would delete a credential from under the job that holds up an inventory.
  const inAwx = of('AWX');
  for (const [index, thing] of inAwx.entries()) {
    const isHeldUp = inAwx
      .slice(0, index)
      .some((earlier) => earlier.name === thing.name && !removed.has(earlier));
    if (!isHeldUp) await attempt(thing, 0);
  }
  await together([...of('Puppet'), ...of('Octopus'), ...of('cluster')]);
  // Only now can a node send nothing that would bring it back.
  await together(of('PuppetDB'));
  let isBlocked = false;
  for (const kinds of STAGES) {
    const stage = of('AWS').filter(({ kind }) => (kinds as readonly string[]).includes(kind));
    // What depends on something that stays would wait in vain.
    await together(stage, isBlocked ? 0 : 2 * apiDeadlineMs());
    isBlocked ||= stage.some((thing) => !removed.has(thing) && !APART.includes(thing.kind));
  }
  return removed;
}

function removeFromAws(thing: Thing, patienceMs: number, log: Log): Promise<unknown> {
  return poll(patienceMs, () => unlessGone(thing.remove()), {
    shouldRetry: ({ error, attemptNumber }) => {
      const isBusy = BUSY.test(error.name);
      if (isBusy && attemptNumber === 1) log(`AWS: waiting for the ${describeThing(thing)} to be free`);
      return isBusy;
    },
  });
}
