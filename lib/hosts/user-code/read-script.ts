import { InputError, messageOf } from '../../base/errors';
import { MEGABYTE, readTextFile } from '../../base/text-file';

export function readScript(file: string): string {
  try {
    const script = readTextFile(file, { maxBytes: 10 * MEGABYTE });
    if (script.includes('\uFFFD')) throw new Error('not valid UTF-8');
    return script;
  } catch (error) {
    throw new InputError(`Cannot read the script ${file} (${messageOf(error)}).`);
  }
}
