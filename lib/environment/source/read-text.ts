import { messageOf } from '../../base/errors';
import { readTextFile } from '../../base/text-file';
import { fileError } from '../problems';

export function readText(file: string): string {
  try {
    return readTextFile(file);
  } catch (error) {
    throw fileError(
      file,
      `Cannot be read (${messageOf(error)}).`,
      'It must be a plain text file of at most 1 MB that you may read. Mend it, or move it out of this folder.',
    );
  }
}
