import { InputError } from '../base/errors';
import { suggest } from '../base/suggest';
import { readFromFiles } from '../model/plan/checked';
import { splitLabName } from '../model/plan/names';
import type { Environment } from '../model/settings/types';
import { checkEnvironment } from './check-environment';
import { type EnvironmentEntry, environmentsFolder, listFolder, WHERE_TO_PUT_FILES } from './files';
import { currentInstance, labNameOf } from './instance';
import { EnvironmentError, type LocatedProblem } from './problems';
import { readText } from './source/read-text';
import { readYaml } from './source/read-yaml';

export function environmentFiles(): EnvironmentEntry[] {
  return refuseTwins(allEntries());
}

/** Takes a lab's name too, as `labNameOf` does. */
export function loadEnvironment(typed: string): Environment {
  const { environment: name, instance } = splitLabName(labNameOf(typed));
  const entries = allEntries();
  // Only this lab's files count, so that a fault in another lab does not block it.
  const [entry] = refuseTwins(entries.filter((other) => other.name === name));
  if (entry) return load(entry, instance);
  const names = entries.map((other) => other.name);
  throw new InputError(
    `There is no environment "${name}" in ${environmentsFolder()}. ${suggest(name, names)}`,
  );
}

/** Every lab, or only the one that HOPLAB_ENV names. */
export function loadEnvironments(): Environment[] {
  if (process.env.HOPLAB_ENV) return [loadEnvironment(process.env.HOPLAB_ENV)];
  const environments: Environment[] = [];
  const problems: LocatedProblem[] = [];
  for (const entry of environmentFiles()) {
    try {
      environments.push(load(entry));
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new EnvironmentError(problems);
  return environments;
}

/** Checks the text of one file. Throws an EnvironmentError with everything that is wrong with it. */
export function parseEnvironment(
  name: string,
  text: string,
  file = `${name}.yaml`,
  instance?: string,
): Environment {
  return checkEnvironment(name, readYaml(text, file), instance);
}

function load({ name, file }: EnvironmentEntry, instance = currentInstance()): Environment {
  const environment = parseEnvironment(name, readText(file), file, instance);
  readFromFiles.add(environment);
  return environment;
}

function allEntries(): EnvironmentEntry[] {
  const entries = listFolder();
  if (entries.length > 0) return entries;
  throw new InputError(`There is no .yaml or .yml file in ${environmentsFolder()}. ${WHERE_TO_PUT_FILES}`);
}

function refuseTwins(entries: EnvironmentEntry[]): EnvironmentEntry[] {
  for (const entry of entries) {
    const twin = entries.find((other) => other !== entry && other.name === entry.name);
    if (twin) {
      throw new InputError(
        `${entry.file} and ${twin.file} both describe "${entry.name}". Remove or rename one.`,
      );
    }
  }
  return entries;
}
