import { InputError } from '../../base/errors';
import { stackPatterns } from '../../lab/state/stacks';
import type { AppStack } from './app';
import type { LabAction } from './types';

/** The stacks that cdktf would take for the lab, in the order in which to apply them. */
export function chooseStacks(
  all: readonly AppStack[],
  lab: string,
  action: LabAction,
  part?: 'lab',
): AppStack[] {
  const patterns = stackPatterns(lab, part);
  const chosen = all.filter(({ name }) =>
    patterns.some((each) => (each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : name === each)),
  );
  if (chosen.length === 0)
    throw new InputError(
      `The app in cdktf.json has no stack of the lab ${lab}. It must call synthesize(), or add the lab itself.`,
    );
  const needs = (later: AppStack, earlier: AppStack): boolean => later.dependencies.includes(earlier.name);
  const tied = all.filter(
    (other) =>
      !chosen.includes(other) &&
      chosen.some((own) => (action === 'deploy' ? needs(own, other) : needs(other, own))),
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
