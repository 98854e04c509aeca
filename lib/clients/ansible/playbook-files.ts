/**
 * Finds the files that a playbook takes, without running it. Each word in it that names a file or a folder where
 * Ansible would look counts, and is followed in turn. A word too many costs one needless run.
 */
import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { escapeRegExp, memoize, uniq } from 'es-toolkit';
import { InputError } from '../../base/errors';
import { MEGABYTE } from '../../base/text-file';
import { configFor } from './config';

const MAX_FILES = 20_000;
/** Ansible reads these beside a playbook, unasked. */
const IMPLIED = /^(group_vars|host_vars|library|module_utils|collections|\w+_plugins)$/;
const SEARCHED = ['.', 'files', 'templates', 'vars', 'tasks', 'roles'];
/** What programs write by themselves. */
const GENERATED =
  /^(\.git|\.hoplab|\.ansible|\.terraform|\.DS_Store|node_modules|cdktf\.out|__pycache__)$|\.(retry|swp)$|~$/;
const NAMES_FILES = /\.(ya?ml|j2)$/;

/** Absolute paths. `variables` is the text of the variables that it is given, which may name files too. */
export function filesOf(playbook: string, variables = ''): string[] {
  const config = configFor(playbook);
  const home = dirname(resolve(playbook));
  const rolePaths = (config.setting('roles_path')?.split(':') ?? []).map((path) =>
    resolve(config.folder, path),
  );
  const [seen, files] = [new Set<string>(), [] as string[]];
  const list = memoize(namesIn);

  const follow = (text: string, folder: string): void => {
    const places = uniq([home, folder]).flatMap((base) => SEARCHED.map((name) => join(base, name)));
    for (const word of wordsIn(text))
      for (const place of [...places, ...rolePaths]) matches(place, word.split('/'), list).forEach(add);
  };
  const add = (path: string): void => {
    const stats = statOf(path);
    if (!stats || GENERATED.test(basename(path)) || seen.has(realpathSync(path))) return;
    seen.add(realpathSync(path));
    if (stats.isDirectory()) for (const name of list(path)) add(join(path, name));
    if (!stats.isFile()) return;
    if (files.push(path) > MAX_FILES)
      throw new InputError(
        `${playbook} takes more than ${MAX_FILES} files. Have it copy an archive of them.`,
      );
    if (NAMES_FILES.test(path) && stats.size < MEGABYTE) follow(readFileSync(path, 'utf8'), dirname(path));
  };

  add(resolve(playbook));
  if (config.file) add(config.file);
  for (const name of list(home)) if (IMPLIED.test(name)) add(join(home, name));
  follow(variables, home);
  return files.sort();
}

/** Relative paths, with `*` for the part of a name that a template fills in. */
function wordsIn(text: string): string[] {
  const plain = text
    .replace(/^\s*#.*/gm, '')
    // What a task writes is no input, and neither is a key or the name of a group of hosts.
    .replace(/\b(dest|creates|removes|hosts)["']?\s*[:=][ \t]*(\{\{.*?\}\}|\S)*/g, '')
    .replace(/^[\s-]*[\w.]+:(?=\s)/gm, '')
    .replace(/\{\{\s*(playbook_dir|role_path)\s*\}\}\/?/g, './');
  const quoted = [...plain.matchAll(/(["'])([^"'\n]+)\1|^[ \t-]*(\S.*)/gm)].map(
    (match) => match[2] ?? match[3] ?? '',
  );
  const words = [plain, plain.replace(/\{\{.*?\}\}/g, '*')].flatMap((each) =>
    each.split(/[\s"'=:,()[\]{}|~+]+/),
  );
  return uniq([...quoted, ...words]).filter((word) => !word.startsWith('/') && /\w|^[./]+\/$/.test(word));
}

function matches(folder: string, [name, ...rest]: string[], list: (folder: string) => string[]): string[] {
  if (name === undefined) return [folder];
  if (/^\.{0,2}$/.test(name)) return statOf(folder) ? matches(join(folder, name), rest, list) : [];
  const pattern = name.includes('*') && new RegExp(`^${name.split(/\*+/).map(escapeRegExp).join('.*')}$`);
  return list(folder)
    .filter((each) => (pattern ? pattern.test(each) : each === name))
    .flatMap((each) => matches(join(folder, each), rest, list));
}

function namesIn(folder: string): string[] {
  return statOf(folder)?.isDirectory() ? readdirSync(folder).sort() : [];
}

/** Nothing for a dangling link, or for a path that leads through a file. */
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
