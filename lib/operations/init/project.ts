import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../base/errors';
import { type PackageJson, readPackageJson, versionIn } from './own-package';
import { isFolder, ownSpec, specFor } from './source';
import { asJson, cdktfJson, ENVIRONMENT, IGNORED, MAIN, readme, TSCONFIG } from './templates';

export interface Project {
  /** What package.json has for hoplab. */
  readonly spec: string;
  /** The whole content of each file that is new or added to. */
  readonly files: Readonly<Record<string, string | Buffer>>;
}

const MUST_BE_NEW = ['cdktf.json', 'main.ts', 'environments/dev.yaml', 'environments/dev.yml'];

/** Decides all that `init` writes into `folder`, for the hoplab in `own`. Writes nothing. */
export function planProject(folder: string, own: string, typedSpec?: string): Project {
  const has = (path: string): boolean =>
    lstatSync(join(folder, path), { throwIfNoEntry: false }) !== undefined;
  const bytesOf = (path: string): Buffer => (has(path) ? readFileSync(join(folder, path)) : Buffer.alloc(0));
  for (const path of [folder, join(folder, 'environments')]) {
    if (existsSync(path) && !isFolder(path, folder))
      throw new InputError(`${path} is not a folder. Name another.`);
  }
  const taken = MUST_BE_NEW.filter(has);
  if (taken.length > 0) {
    throw new InputError(
      `${folder} already has ${taken.join(', ')}. Nothing was written. Name another folder.`,
    );
  }

  const name =
    basename(folder)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .replace(/^hoplab$/, '') || 'labs';
  const theirs = readPackageJson(folder);
  const spec = chooseSpec(folder, own, versionIn(theirs, 'hoplab'), typedSpec);
  const merged = withHoplab(
    theirs ?? ({ name, private: true } as PackageJson),
    readPackageJson(own) ?? {},
    spec,
  );
  const files = {
    'package.json': inStyleOf(bytesOf('package.json').toString(), merged),
    'cdktf.json': cdktfJson(name, theirs?.type === 'module'),
    'main.ts': MAIN,
    'environments/dev.yaml': ENVIRONMENT,
    'tsconfig.json': has('tsconfig.json') ? undefined : TSCONFIG,
    'README.md': has('README.md') ? undefined : readme(name),
    '.gitignore': withLines(bytesOf('.gitignore'), IGNORED),
    // A linked folder would bring its own cdktf, and CDKTF cannot work with two.
    '.npmrc': isFolder(spec, folder) ? withLines(bytesOf('.npmrc'), ['install-links=true']) : undefined,
  };
  const wanted = Object.entries(files).filter(
    (file): file is [string, string | Buffer] => file[1] !== undefined,
  );
  return { spec, files: Object.fromEntries(wanted) };
}

function chooseSpec(folder: string, own: string, present?: string, typed?: string): string {
  if (typed === undefined) return present ?? ownSpec(folder, own);
  const spec = specFor(folder, typed, process.cwd());
  if (present === undefined || present === spec) return spec;
  throw new InputError(
    `${join(folder, 'package.json')} already has another hoplab. Remove it, or leave out --package.`,
  );
}

/** Adds what is missing, and changes nothing that is there. */
function withHoplab(theirs: PackageJson, own: PackageJson, spec: string): PackageJson {
  const asHoplabHas = (...names: string[]): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, versionIn(own, name) ?? '*']));
  const add = (present: object | undefined, wanted: Record<string, string>): Record<string, string> => ({
    ...present,
    ...Object.fromEntries(Object.entries(wanted).filter(([name]) => versionIn(theirs, name) === undefined)),
  });
  return {
    ...theirs,
    // npm adds cdktf, constructs and the providers, as hoplab's peers, so that they follow it in an upgrade.
    dependencies: add(theirs.dependencies, { hoplab: spec, ...asHoplabHas('tsx') }),
    // cdktf-cli is an optional peer, which npm does not add, and `npx cdktf` needs it.
    devDependencies: add(theirs.devDependencies, asHoplabHas('@types/node', 'cdktf-cli', 'typescript')),
    allowScripts: { ...own.allowScripts, ...theirs.allowScripts },
  };
}

/** With the indentation, line ends and byte order mark of the user's file. */
function inStyleOf(original: string, json: PackageJson): string {
  const text = asJson(json, /^[ \t]+(?=")/m.exec(original)?.[0]);
  const mark = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}

/** Appends the missing lines in ASCII, whatever the file's encoding is, because git matches bytes and reads no UTF-16. */
function withLines(bytes: Buffer, lines: readonly string[]): Buffer | undefined {
  const present = bytes.toString('latin1').split(/\r?\n/);
  // A later line that starts with ! may undo an earlier one.
  const inForce = present.slice(present.findLastIndex((line) => line.startsWith('!')) + 1);
  const missing = lines.filter((line) => !inForce.includes(line));
  if (missing.length === 0) return undefined;
  return Buffer.concat([bytes, Buffer.from(`${present.at(-1) === '' ? '' : '\n'}${missing.join('\n')}\n`)]);
}
