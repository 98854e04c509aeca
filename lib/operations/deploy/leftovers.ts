/** What a run that was cut off has made and not recorded would be in the way of the next. */
import { HoplabError, messageOf } from '../../base/errors';
import { type Candidate, describeItem } from '../../lab/findings/candidates';
import { hadUnfinishedRun } from '../../lab/state/unfinished-run';
import type { Plan } from '../../model/plan/types';
import type { StraySurvey } from '../sweep/strays';

export type Leftover = Pick<Candidate, 'kind' | 'id' | 'name'>;

/** Sweep's code takes long to load, and few runs need it. */
const survey = async <T>(plan: Plan, work: (found: StraySurvey) => Promise<T>): Promise<T> =>
  (await import('../sweep/strays')).withStrays(plan, console.error, work);

/** It looks only after such a run. It returns nothing if it cannot look, or may not remove. */
export async function findLeftovers(
  plan: Plan,
  mayTakeAll: boolean,
): Promise<readonly Leftover[] | undefined> {
  if (!hadUnfinishedRun(plan.lab)) return [];
  const found = await survey(plan, async (each) => {
    if (each.strays.length > 0) await each.refuseIfGuarded();
    return each;
  }).catch((error: unknown) => {
    console.error(`Warning: what the last run may have left behind stays. ${messageOf(error)}`);
  });
  // Terraform saves its state long before it gets to a host.
  if (!mayTakeAll && found?.isStateEmpty && found.strays.some(({ kind }) => kind === 'instance'))
    throw new HoplabError(
      `${plan.lab} has hosts in AWS, and its state is empty. Nothing was changed.\n` +
        `Restore the state, or remove the whole lab with: npx hoplab sweep ${plan.lab} --remove`,
    );
  return found?.strays;
}

/** Only those that were shown, and that are still unrecorded. */
export async function removeLeftovers(plan: Plan, shown: readonly Leftover[]): Promise<void> {
  if (shown.length === 0) return;
  const names = new Set(shown.map(describeItem));
  await survey(plan, ({ strays, remove }) => remove(strays.filter((each) => names.has(describeItem(each)))));
}
