import { InputError } from '../../base/errors';
import { isObject } from '../../base/records';
import { parseJson } from '../../base/shape';
import { readIfPresent } from './local';

/** cdktf.json */
export interface ProjectFile {
  readonly app?: string;
  readonly output?: string;
  readonly context?: object;
  readonly terraformModules?: readonly (string | { readonly source: string })[];
}

export function readProjectFile(): ProjectFile | undefined {
  const text = readIfPresent('cdktf.json');
  if (text === undefined) return undefined;
  // `trim` also takes off a byte order mark.
  const json = parseJson(text.trim());
  if (isObject(json)) return json;
  throw new InputError(`cdktf.json in ${process.cwd()} is not a JSON object. Mend it, then run this again.`);
}

/** cdktf sets the first variable for an app, and takes the second for its flag --output. */
export const outputFolder = (): string =>
  process.env.CDKTF_OUTDIR ?? process.env.CDKTF_OUTPUT ?? readProjectFile()?.output ?? 'cdktf.out';
