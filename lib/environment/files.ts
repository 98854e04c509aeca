import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors';

export interface EnvironmentEntry {
  readonly name: string;
  readonly file: string;
}

// Hidden files are editors' locks and macOS's metadata.
const YAML_FILE = /^([^.].*)\.ya?ml$/i;
export const WHERE_TO_PUT_FILES =
  'Put a file such as lab.yaml there, or set HOPLAB_ENVIRONMENTS to another folder.';

export function environmentsFolder(): string {
  return process.env.HOPLAB_ENVIRONMENTS || 'environments';
}

export function listFolder(): EnvironmentEntry[] {
  return fileNames().flatMap((fileName) => {
    const name = YAML_FILE.exec(fileName)?.[1];
    return name === undefined ? [] : [{ name, file: join(environmentsFolder(), fileName) }];
  });
}

function fileNames(): string[] {
  try {
    return readdirSync(environmentsFolder()).sort();
  } catch (error) {
    throw new InputError(
      `Cannot read the folder ${environmentsFolder()} (${messageOf(error)}). ${WHERE_TO_PUT_FILES}`,
    );
  }
}
