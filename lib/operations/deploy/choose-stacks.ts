import { InputError } from '../../base/errors';
import { usersStack } from '../../lab/state/noted-stacks';
import { stackState } from '../../lab/state/stacks';
import { splitLabName, STACK_PARTS, stackPrefix } from '../../model/plan/names';
import type { AppStack } from './app';
import type { LabAction } from './types';

const needs = (later: AppStack, earlier: AppStack): boolean => later.dependencies.includes(earlier.name);

/** The lab's stacks, and those that `'<env>_*'` matches and that build on them, in the order in which to apply them. */
export function chooseStacks(
  all: readonly AppStack[],
  lab: string,
  action: LabAction,
  part?: 'lab',
): AppStack[] {
  const own = (part ? [part] : STACK_PARTS).map((each) => stackState(lab, each).stack);
  const prefix = stackPrefix(splitLabName(lab).environment);
  const isChosen = (stack: AppStack): boolean =>
    own.includes(stack.name) ||
    (!part &&
      !usersStack(lab) &&
      stack.name.startsWith(prefix) &&
      all.some((other) => needs(stack, other) && isChosen(other)));
  const chosen = all.filter(isChosen);
  if (chosen.length === 0)
    throw new InputError(
      `The app in cdktf.json has no stack of the lab ${lab}. It must call synthesize(), or add the lab itself.`,
    );
  const tied = all.filter(
    (other) =>
      !chosen.includes(other) &&
      chosen.some((each) => (action === 'deploy' ? needs(each, other) : needs(other, each))),
  );
  if (tied.length > 0) {
    const names = (stacks: readonly AppStack[]): string => stacks.map(({ name }) => name).join(' ');
    throw new InputError(
      `The stacks of ${lab} ${action === 'deploy' ? 'depend on' : 'are needed by'} others of the app, which hoplab ${action} leaves alone.\n` +
        `Name them all: npx cdktf ${action} ${names(tied)} ${names(chosen)}`,
    );
  }
  const depth = (stack: AppStack): number =>
    1 + Math.max(0, ...chosen.filter((other) => needs(stack, other)).map(depth));
  const ordered = chosen.toSorted((a, b) => depth(a) - depth(b));
  return action === 'deploy' ? ordered : ordered.reverse();
}
