/** A lab's stacks are hoplab's own two, or those of the user's that a `Lab` is in. */
import { splitLabName, STACK_PARTS, stackName, type StackPart, stackPrefix } from '../../model/plan/names';
import { localState, type StackState, stateKey, type StatePlace } from '../../model/stored/state-place';
import { usersStack } from './noted-stacks';
import { statePlaceOf } from './place';

export function stackState(lab: string, part: StackPart, place: StatePlace = statePlaceOf(lab)): StackState {
  const own = usersStack(lab, part);
  if (own?.stateFile) return { kind: 'file', stack: own.name, path: own.stateFile };
  if (own) return { kind: 'backend', stack: own.name, folder: own.folder };
  const stack = stackName(lab, part);
  return place === 'local'
    ? localState(stack)
    : { kind: 'object', stack, bucket: place, key: stateKey(place, stack) };
}

/** What cdktf takes for both stacks of a lab, or for one. */
export function stackPatterns(lab: string, part?: StackPart): string[] {
  if (!usersStack(lab))
    return [part ? stackName(lab, part) : `${stackPrefix(splitLabName(lab).environment)}*`];
  return (part ? [part] : STACK_PARTS).flatMap((each) => usersStack(lab, each)?.name ?? []);
}

/** `hoplab destroy` would refuse to take a user's own resources along. */
export function labCommand(action: 'deploy' | 'destroy', lab: string): string {
  return action === 'destroy' && usersStack(lab) ? cdktfCommand(action, lab) : `npx hoplab ${action} ${lab}`;
}

export function cdktfCommand(action: 'deploy' | 'destroy', lab: string, part?: StackPart): string {
  const { instance } = splitLabName(lab);
  const stacks = stackPatterns(lab, part).map((pattern) =>
    pattern.endsWith('*') ? `'${pattern}'` : pattern,
  );
  return `${instance ? `HOPLAB_INSTANCE=${instance} ` : ''}npx cdktf ${action} ${stacks.join(' ')}`;
}
