import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../errors';
import { parseEnvironment } from './parse-environment';
import { EnvironmentError } from './problems';
import type { LocatedProblem } from './problems';
import { readText } from './source/read-text';
import { suggest } from './suggest';
import type { Environment } from './types';

export interface EnvironmentEntry {
  readonly name: string;
  readonly file: string;
}

// Hidden files are editors' locks and macOS's metadata.
const YAML_FILE = /^([^.].*)\.ya?ml$/i;
const WHERE_TO_PUT_FILES = 'Put a file such as lab.yaml there, or set HOPLAB_ENVIRONMENTS to another folder.';

export function environmentFiles(): EnvironmentEntry[] {
  return refuseTwins(listFolder());
}

export function loadEnvironment(name: string): Environment {
  const entries = listFolder();
  // Only this lab's files count, so that a fault in another lab does not block it.
  const [entry] = refuseTwins(entries.filter((other) => other.name === name));
  if (entry) return load(entry);
  const names = entries.map((other) => other.name);
  throw new InputError(`There is no environment "${name}" in ${folder()}. ${suggest(name, names)}`);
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

function load({ name, file }: EnvironmentEntry): Environment {
  return parseEnvironment(name, readText(file), file);
}

function folder(): string {
  return process.env.HOPLAB_ENVIRONMENTS || 'environments';
}

function listFolder(): EnvironmentEntry[] {
  const entries = fileNames().flatMap((fileName) => {
    const name = YAML_FILE.exec(fileName)?.[1];
    return name === undefined ? [] : [{ name, file: join(folder(), fileName) }];
  });
  if (entries.length > 0) return entries;
  throw new InputError(`There is no .yaml or .yml file in ${folder()}. ${WHERE_TO_PUT_FILES}`);
}

function fileNames(): string[] {
  try {
    return readdirSync(folder()).sort();
  } catch (error) {
    throw new InputError(`Cannot read the folder ${folder()} (${messageOf(error)}). ${WHERE_TO_PUT_FILES}`);
  }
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
