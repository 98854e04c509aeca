/** Plans a lab's stacks, and says what the plans would do. */
import { difference } from 'es-toolkit';
import { HoplabError } from '../../base/errors';
import { attributesIn, readState } from '../../lab/state/read';
import type { Plan } from '../../model/plan/types';
import { STATE_NAMES } from '../../model/stored/state-names';
import { isNamespace, keyOf, leavesAwx } from './phases';
import type { StackPlan, StackRun } from './stack-run';
import type { Change } from './types';

/**
 * The plans of the first stacks, up to one that has work. A later stack reads the earlier ones, so its plan would be
 * out of date. With `isLikelyDone`, all are begun at once, and those that turn out to be too early are stopped.
 */
export async function planDeploy(
  runs: readonly StackRun[],
  { flags, signal, isLikelyDone }: { flags: readonly string[]; signal: AbortSignal; isLikelyDone: boolean },
): Promise<StackPlan[]> {
  const tooEarly = new AbortController();
  const begin = (run: StackRun, index: number): Promise<StackPlan> =>
    run.plan(index === 0 ? flags : [], AbortSignal.any([signal, tooEarly.signal]));
  const begun = isLikelyDone ? runs.map(begin) : [];
  const ended = Promise.allSettled(begun);
  const plans: StackPlan[] = [];
  try {
    for (const [index, run] of runs.entries()) {
      plans.push(await (begun[index] ?? begin(run, index)));
      if (plans.at(-1)?.hasWork) break;
    }
    return plans;
  } finally {
    tooEarly.abort(new HoplabError('An earlier stack has to be applied first.'));
    await ended;
  }
}

/** No stack's destroy changes the plan of another. */
export async function planDestroy(runs: readonly StackRun[]): Promise<StackPlan[]> {
  const begun = runs.map((run) => run.plan(['-destroy']));
  await Promise.allSettled(begun);
  return Promise.all(begun);
}

/** What the cluster stack will do to each tenant's namespace, as far as can be told before it is planned. */
export async function foreseeNamespaces({ lab, cluster, tenants }: Plan): Promise<Map<string, string>> {
  const state = await readState(lab, 'cluster');
  const standing = Object.keys(attributesIn(state, 'kubernetes_namespace_v1', STATE_NAMES.namespaces, 'id'));
  const wanted = cluster ? Object.keys(tenants) : [];
  return new Map([
    ...difference(wanted, standing).map((name) => [name, 'create'] as const),
    ...difference(standing, wanted).map((name) => [name, 'delete'] as const),
  ]);
}

/** Whether a later stack's change needs approval of its own: it touches a resource of the user's, or a tenant loses something. */
export function isSurprise(change: Change, foreseen: ReadonlyMap<string, string>): boolean {
  const { resource, action, isOwn } = change;
  const isLoss = leavesAwx(change) || (isNamespace(resource) && ['delete', 'replace'].includes(action));
  return !isOwn || (isLoss && foreseen.get(keyOf(resource)) !== action);
}
