import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { InputError, messageOf } from '../../base/errors';
import { MEGABYTE, readTextFile } from '../../base/text-file';

/** For an ssh_config or a known_hosts, which programs write for whole fleets. */
export const LONG_FILE_BYTES = 16 * MEGABYTE;

export const home = (): string => process.env.HOME || homedir();

export const inSshFolder = (name: string): string => join(home(), '.ssh', name);

export const expandTilde = (path: string): string => path.replace(/^~(?=\/|$)/, home);

/** The text of a file, with plain line ends. `what` names it in errors. */
export function readFile(file: string, what = file, maxBytes = MEGABYTE): string {
  if (file === '/dev/null') return '';
  if (!existsSync(file)) throw new InputError(`${what} does not exist.`);
  try {
    return readTextFile(file, { maxBytes });
  } catch (error) {
    throw new InputError(
      `${what} cannot be read (${messageOf(error)}). Check that it is the file you mean, and that you may read it.`,
    );
  }
}

/** The files that a shell's pattern matches, in order. */
export function glob(pattern: string): string[] {
  // Only *, ? and [] are wildcards to ssh.
  const plain = pattern.replace(/[()|+@{}\\]/g, '\\$&');
  const files = globSync(plain, { absolute: true, expandDirectories: false, globstar: false });
  // The library lets a set such as [!a] match the dot of a hidden file.
  return files.filter((file) => basename(pattern).startsWith('.') || !basename(file).startsWith('.')).sort();
}
