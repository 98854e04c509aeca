// AWX refuses to delete what a job uses, and deletes inventories in the background.
import { HoplabError } from '../../../base/errors';
import type { Log } from '../../../base/log';
import { NotYet, poll } from '../../../base/polling';
import type { Awx, AwxObject } from '../../../clients/awx/api';
import { apiDeadlineMs, jsonIn } from '../../../clients/http/client';
import type { Answer } from '../../../clients/http/send';
import { describe, type ObjectKind } from './objects';

interface Objection {
  readonly detail: string;
  readonly error: string;
  readonly active_jobs: readonly { readonly id: number; readonly type: string }[];
}

const BACK_OFF = { minTimeout: 100, factor: 2, maxTimeout: 2000 };

/** Deletes an object once no job uses it, and returns when it is gone. It may be gone already. */
export async function deleteObject(awx: Awx, kind: ObjectKind, object: AwxObject, log: Log): Promise<void> {
  const what = describe(kind, object);
  const remedy = 'let the job end, or cancel it in AWX, then run this again';
  await waitOut(`delete ${what}`, remedy, log, async () => {
    const answer = await awx.call(
      'DELETE',
      `${kind.collection}/${object.id}/`,
      undefined,
      [400, 403, 404, 409],
    );
    return obstacleIn(awx, answer, what);
  });
  if (kind.collection === 'inventories') return waitUntilGone(awx, kind, object, log);
  if (!(await awx.exists(kind.collection, object.id))) return;
  throw new HoplabError(
    `AWX still lists ${what} after it was deleted.\n  Remedy: check that no proxy answers DELETE in its place`,
  );
}

/** Until then, an inventory that is pending deletion keeps its name. */
export function waitUntilGone(awx: Awx, kind: ObjectKind, object: AwxObject, log: Log): Promise<void> {
  const remedy = "check that AWX's task workers are running, then run this again";
  return waitOut(`finish deleting ${describe(kind, object)}`, remedy, log, async () =>
    (await awx.exists(kind.collection, object.id)) ? 'it is pending deletion' : undefined,
  );
}

/** Why a DELETE must be tried again, if it must. Throws if waiting would not help. */
function obstacleIn(awx: Awx, answer: Answer, what: string): string | undefined {
  const { status } = answer;
  if (status < 300 || status === 404) return undefined;
  const { detail, error, active_jobs: jobs = [] } = jsonIn<Objection>(answer) ?? {};
  const reason = detail ?? error ?? 'no reason given';
  if (status === 409) {
    return `it is in use by ${jobs.map(({ type, id }) => `${type} ${id}`).join(', ') || 'a job'}`;
  }
  if (status === 403 && reason.includes('still processing events')) return reason.replace(/\.$/, '');
  if (status === 400 && reason.includes('already pending deletion')) return undefined;
  throw new HoplabError(
    `AWX refused to delete ${what}: ${status} ${reason}` +
      (status === 403 ? `\n  Remedy: ${awx.ifRefused}` : ''),
  );
}

/** Repeats `attempt` until it names no obstacle. */
function waitOut(
  task: string,
  remedy: string,
  log: Log,
  attempt: () => Promise<string | undefined>,
): Promise<void> {
  const ask = async (count: number): Promise<void> => {
    const obstacle = await attempt();
    if (!obstacle) return;
    if (count === 1) log(`Waiting for AWX to ${task}: ${obstacle}`);
    throw new NotYet(
      `AWX did not ${task} within ${apiDeadlineMs() / 1000} s: ${obstacle}.\n` +
        `  Remedy: ${remedy}. HOPLAB_API_TIMEOUT sets the wait, in seconds`,
    );
  };
  return poll(apiDeadlineMs(), ask, BACK_OFF);
}
