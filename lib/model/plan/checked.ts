/** The checks run when settings are read, so those that were edited afterwards have passed none of them. */
import { InputError } from '../../base/errors';
import type { Environment } from '../settings/types';
import { buildPlan } from '.';
import type { Plan } from './types';

/** Copies, because the caller can change the originals. */
const checked: Environment[] = [];

/** Commands read these from their files again. Of any other settings, synthesis leaves them a copy. */
export const readFromFiles = new WeakSet<Environment>();

export function noteChecked(environment: Environment): void {
  checked.push(structuredClone(environment));
}

/** Throws unless the Plan is exactly that of an Environment that passed the checks. */
export function refuseUnchecked(plan: Plan): void {
  const text = JSON.stringify(plan);
  const isSource = (environment: Environment): boolean =>
    environment.name === plan.lab && JSON.stringify(buildPlan(environment)) === text;
  if (checked.findLast(isSource)) return;
  throw new InputError(
    `The settings of the lab "${plan.lab}" were changed after they were checked, or were never checked. ` +
      'Pass an Environment and its Plan on unchanged. To make settings in code, give them in the form of the ' +
      'environment file to defineLab(name, settings).',
  );
}
