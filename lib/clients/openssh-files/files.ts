import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse, resolve, sep } from 'node:path';
import { InputError, messageOf } from '../../base/errors';
import { MEGABYTE, readTextFile } from '../../base/text-file';
import { matchesGlob } from './patterns';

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
  const absolute = resolve(pattern);
  const { root } = parse(absolute);
  let paths = [root];
  for (const part of absolute.slice(root.length).split(sep)) {
    paths = paths.flatMap((folder) => namesMatching(folder, part).map((name) => join(folder, name)));
  }
  return paths.filter((path) => existsSync(path) && statSync(path).isFile());
}

function namesMatching(folder: string, part: string): string[] {
  if (!/[*?[]/.test(part)) return [part];
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => matchesGlob(name, part) && (part.startsWith('.') || !name.startsWith('.')))
    .sort();
}
