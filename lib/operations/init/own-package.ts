import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors';
import { isObject } from '../../base/records';

type Versions = Readonly<Record<string, string>>;

export interface PackageJson {
  readonly type?: string;
  readonly dependencies?: Versions;
  readonly devDependencies?: Versions;
  readonly peerDependencies?: Versions;
  readonly allowScripts?: Readonly<Record<string, boolean>>;
}

const SECTIONS = ['dependencies', 'devDependencies', 'peerDependencies', 'allowScripts'] as const;

export function readPackageJson(folder: string): PackageJson | undefined {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return undefined;
  try {
    const json = JSON.parse(
      new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)),
    ) as PackageJson;
    if (!isObject(json)) throw new Error('it is not a JSON object');
    const faulty = SECTIONS.find((key) => key in json && !isObject(json[key]));
    if (faulty) throw new Error(`${faulty} is not a JSON object`);
    return json;
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}. Mend it, then run this again.`);
  }
}

export const versionIn = (json: PackageJson | undefined, name: string): string | undefined =>
  json?.dependencies?.[name] ?? json?.devDependencies?.[name];
