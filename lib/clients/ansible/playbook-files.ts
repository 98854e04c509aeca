/**
 * Finds the files that a playbook takes, without running it. Each word in it that names a file or a folder where
 * Ansible would look counts, and is followed in turn. A word too many costs one needless run.
 */
import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { compact, escapeRegExp, memoize, uniq } from 'es-toolkit';
import { InputError } from '../../base/errors';
import { when } from '../../base/records';
import { MEGABYTE } from '../../base/text-file';
import { configFor } from './config';

const MAX_FILES = 20_000;
/** Ansible reads these beside a playbook, unasked. */
const IMPLIED = /^(group_vars|host_vars|library|module_utils|collections|\w+_plugins)$/;
const SEARCHED = ['.', 'files', 'templates', 'vars', 'tasks', 'roles'];
/** What programs write by themselves. */
const GENERATED =
  /^(\.git|\.hoplab|\.ansible|\.terraform|\.DS_Store|node_modules|cdktf\.out|__pycache__)$|\.(retry|swp)$|~$/;
const NAMES_FILES = /\.(ya?ml|j2)$|\/(group_vars|host_vars|templates)\//;
const OWN_FOLDER = /\{\{\s*(playbook_dir|role_path)\s*\}\}\/?/g;
const EXPRESSION = /\{\{.*?\}\}/g;
/** The keys of ansible.cfg whose folders Ansible loads from. */
const LOADED = ['collections_path', 'collections_paths', 'library', 'module_utils'].concat(
  ['action', 'filter', 'lookup', 'test', 'vars'].map((kind) => `${kind}_plugins`),
);

/** Absolute paths. `variables` is the text of the variables that it is given, which may name files too. */
export function filesOf(playbook: string, variables = ''): string[] {
  const config = configFor(playbook);
  const list = memoize(namesIn);
  const homes = homesOf(resolve(playbook), list);
  const pathsIn = (key: string): string[] => compact(config.setting(key)?.split(':') ?? []);
  const rolePaths = pathsIn('roles_path').map((path) => resolve(config.folder, path));
  const [seen, files, outputs] = [new Set<string>(), [] as string[], [] as string[]];

  const follow = (text: string, folder: string): void => {
    const places = [
      ...uniq([...homes, folder]).flatMap((base) => SEARCHED.map((name) => join(base, name))),
      ...rolePaths,
      // A role's dependencies may stand beside it.
      ...when(basename(folder) === 'meta', join(folder, '../..')),
    ];
    for (const word of wordsIn(text)) for (const place of places) matches(place, word, list).forEach(add);
    for (const word of fetchedBy(text)) outputs.push(...homes.flatMap((home) => matches(home, word, list)));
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
  for (const path of LOADED.flatMap(pathsIn)) if (!isAbsolute(path)) add(join(config.folder, path));
  for (const home of homes) for (const name of list(home)) if (IMPLIED.test(name)) add(join(home, name));
  follow(variables, dirname(resolve(playbook)));
  return files.filter((file) => !outputs.some((output) => `${file}/`.startsWith(`${output}/`))).sort();
}

/** The folders of a playbook and of those that it imports. Each play looks beside its own file. */
function homesOf(playbook: string, list: Lister): string[] {
  const playbooks = new Set([playbook]);
  for (const file of playbooks) {
    const imports = valuesIn(readFileSync(file, 'utf8'), /^[^#\n]*\bimport_playbook:[ \t]*(.+)/gm);
    for (const each of imports.flatMap((word) => matches(dirname(file), word, list)))
      if (statOf(each)?.isFile()) playbooks.add(each);
  }
  return uniq([...playbooks].map(dirname));
}

/** Where `fetch` tasks write on this machine. A folder that also holds inputs is left out. */
function fetchedBy(text: string): string[] {
  return valuesIn(text, /\bfetch:[^]*?\bdest["']?\s*[:=][ \t]*(.+)/g).filter((word) => {
    const name = word.split('/').findLast((part) => /\w/.test(part));
    return (
      name !== undefined && !/^[*/]/.test(word) && ![...SEARCHED, 'group_vars', 'host_vars'].includes(name)
    );
  });
}

/** The path at the start of each match's group, with `*` for the part of a name that a template fills in. */
function valuesIn(text: string, pattern: RegExp): string[] {
  return [...text.replace(OWN_FOLDER, './').replace(EXPRESSION, '*').matchAll(pattern)].flatMap(
    ([, value = '']) => /[^\s"',}]+/.exec(value) ?? [],
  );
}

/** Relative paths, with `*` for the part of a name that a template fills in. */
function wordsIn(text: string): string[] {
  const plain = text
    .replace(/^\s*#.*/gm, '')
    // What a task writes is no input, and neither is a key or the name of a group of hosts.
    .replace(/\b(dest|creates|removes|hosts)["']?\s*[:=][ \t]*(\{\{.*?\}\}|\S)*/g, '')
    .replace(/^[\s-]*[\w.]+:(?=\s)/gm, '')
    .replace(OWN_FOLDER, './');
  const quoted = [...plain.matchAll(/(["'])([^"'\n]+)\1|^[ \t-]*(\S.*)/gm)].map(
    (match) => match[2] ?? match[3] ?? '',
  );
  const words = [plain, plain.replace(EXPRESSION, '*')].flatMap((each) => each.split(/[\s"'=:,()[\]{}|~+]+/));
  return uniq([...quoted, ...words]).filter((word) => !word.startsWith('/') && /\w|^[./]+\/$/.test(word));
}

type Lister = (folder: string) => string[];

function matches(folder: string, glob: string, list: Lister): string[] {
  return glob.split('/').reduce(
    (found, name) =>
      found.flatMap((parent) => {
        if (/^\.{0,2}$/.test(name)) return statOf(parent) ? join(parent, name) : [];
        const pattern =
          /[*?]/.test(name) && new RegExp(`^${name.split(/[*?]+/).map(escapeRegExp).join('.*')}$`);
        return list(parent)
          .filter((each) => (pattern ? pattern.test(each) : each === name))
          .map((each) => join(parent, each));
      }),
    [folder],
  );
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
