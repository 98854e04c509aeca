import { realpathSync, statSync } from 'node:fs';
import { InputError } from '../../base/errors';
import { replaceFile } from '../../base/private-files';

/** Like `writePrivateFile`, for a folder of the user's, which it leaves as it is. */
export function writeOutput(path: string, content: string): void {
  const refusal = (reason: string): InputError =>
    new InputError(`Cannot write ${path} (${reason}). Give --output a file in a folder that exists.`);
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) throw refusal('it is not a file');
    replaceFile(existing ? realpathSync(path) : path, content);
  } catch (error) {
    throw error instanceof InputError ? error : refusal(String((error as NodeJS.ErrnoException).code));
  }
}
