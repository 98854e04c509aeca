import { InputError } from '../../base/errors';
import { suggest } from '../../base/suggest';
import { environmentFiles, loadEnvironment, loadEnvironments } from '../../environment';
import { fileOf, presentFiles } from '../../environment/files';
import { labNameOf } from '../../environment/instance';
import type { Environment } from '../../model/settings/types';
import { notedStack, notedStacks } from './noted-stacks';

/** The settings that a lab's code gave at the last synthesis, or else those in its file. */
export function findSettings(name: string): Environment {
  const lab = labNameOf(name);
  const fromCode = notedStack(lab, 'lab')?.environment;
  if (fromCode) return fromCode;
  if (fileOf(lab) || notedStacks().length === 0) return loadEnvironment(name);
  throw new InputError(`There is no lab "${lab}". ${suggest(lab, labNames())}`);
}

/** Of every lab, or only of the one that HOPLAB_ENV names. */
export function allSettings(): Environment[] {
  if (process.env.HOPLAB_ENV) return [findSettings(process.env.HOPLAB_ENV)];
  return withLabsFromCode(loadEnvironments);
}

export const labNames = (): string[] => withLabsFromCode(environmentFiles).map(({ name }) => name);

/** `fromFiles` throws if there are no files, which is a fault only in a project with no other labs. */
function withLabsFromCode<T>(fromFiles: () => T[]): (T | Environment)[] {
  const fromCode = notedStacks().flatMap(({ environment }) => environment ?? []);
  return fromCode.length > 0 && presentFiles().length === 0 ? fromCode : [...fromFiles(), ...fromCode];
}
