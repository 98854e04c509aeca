import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors';
import { splitLabName } from '../model/plan/names';

export interface EnvironmentEntry {
  readonly name: string;
  readonly file: string;
}

// Hidden files are editors' locks and macOS's metadata.
const YAML_FILE = /^([^.].*)\.ya?ml$/i;
export const WHERE_TO_PUT_FILES =
  'Put a file such as lab.yaml there, or set HOPLAB_ENVIRONMENTS to another folder. For a lab that is defined in code, run: npx cdktf synth';

export function environmentsFolder(): string {
  return process.env.HOPLAB_ENVIRONMENTS || 'environments';
}

export function listFolder(): EnvironmentEntry[] {
  return fileNames().flatMap((fileName) => {
    const name = YAML_FILE.exec(fileName)?.[1];
    return name === undefined ? [] : [{ name, file: join(environmentsFolder(), fileName) }];
  });
}

/** A project whose labs are all in code has no folder. */
export const presentFiles = (): EnvironmentEntry[] => (existsSync(environmentsFolder()) ? listFolder() : []);

/** The file of a lab or of one of its instances. */
export const fileOf = (lab: string): string | undefined =>
  presentFiles().find(({ name }) => name === splitLabName(lab).environment)?.file;

function fileNames(): string[] {
  try {
    return readdirSync(environmentsFolder()).sort();
  } catch (error) {
    throw new InputError(
      `Cannot read the folder ${environmentsFolder()} (${messageOf(error)}). ${WHERE_TO_PUT_FILES}`,
    );
  }
}
