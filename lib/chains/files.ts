import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse, resolve, sep } from 'node:path';
import { readText } from '../environment/source/read-text';
import { InputError } from '../errors';
import { matchesGlob } from './patterns';

/** Only a known_hosts file grows past what `readText` takes, and ssh writes those in UTF-8. */
const LARGE_BYTES = 1024 * 1024;

export const home = (): string => process.env.HOME || homedir();

export const inSshFolder = (name: string): string => join(home(), '.ssh', name);

export const expandTilde = (path: string): string => path.replace(/^~(?=\/|$)/, home);

/** The text of a file, with plain line ends. `what` names it in errors. */
export function readFile(file: string, what = file): string {
  if (file === '/dev/null') return '';
  if (!existsSync(file)) throw new InputError(`${what} does not exist.`);
  try {
    const text = statSync(file).size > LARGE_BYTES ? readFileSync(file, 'utf8') : readText(file);
    return text.replace(/\r\n?/g, '\n');
  } catch {
    throw new InputError(`${what} cannot be read. Check that it is a plain file and that you may read it.`);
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
