import { environmentFiles, loadEnvironment, loadEnvironments } from '../../environment';
import { fileOf, presentFiles } from '../../environment/files';
import { labNameOf } from '../../environment/instance';
import type { Environment } from '../../model/settings/types';
import { notedStack, notedStacks } from './noted-stacks';

/** The settings in a lab's file or, if it has none, those that its code gave at the last synthesis. */
export function findSettings(name: string): Environment {
  const lab = labNameOf(name);
  return (fileOf(lab) ? undefined : notedStack(lab, 'lab')?.environment) ?? loadEnvironment(name);
}

/** Of every lab, or only of the one that HOPLAB_ENV names. */
export function allSettings(): Environment[] {
  if (process.env.HOPLAB_ENV) return [findSettings(process.env.HOPLAB_ENV)];
  return withLabsFromCode(loadEnvironments);
}

export const labNames = (): string[] => withLabsFromCode(environmentFiles).map(({ name }) => name);

/** `fromFiles` throws if there are no files, which is a fault only in a project with no other labs. */
function withLabsFromCode<T>(fromFiles: () => T[]): (T | Environment)[] {
  const fromCode = notedStacks().flatMap(({ lab, environment }) =>
    environment && !fileOf(lab) ? [environment] : [],
  );
  return fromCode.length > 0 && presentFiles().length === 0 ? fromCode : [...fromFiles(), ...fromCode];
}
