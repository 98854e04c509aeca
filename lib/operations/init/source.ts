/** Where a new project gets hoplab from. The name alone is never assumed: a registry's "hoplab" may be another's. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors';
import { readPackageJson, versionIn } from './own-package';

const EXAMPLES = 'Give --package a tarball, a folder, a git URL, or a version in your own registry.';

/** The path that an npm specifier names, if it names one. */
function pathIn(spec: string, base: string): string | undefined {
  const isPath = /^(file:|\.|\/|~\/|[a-z]:[\\/])/i.test(spec) || /^[^:]+\.(tgz|tar|tar\.gz)$/.test(spec);
  if (!isPath) return undefined;
  return resolve(base, spec.replace(/^file:/, '').replace(/^~(?=\/)/, homedir()));
}

export function isFolder(spec: string, base: string): boolean {
  const path = pathIn(spec, base);
  return path !== undefined && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

/** A specifier that was written in `base`, as the project's package.json must have it. */
export function specFor(project: string, typed: string, base: string): string {
  const spec = typed.trim().replace(/^hoplab@/, '');
  if (spec === '' || spec === 'hoplab')
    throw new InputError(`That does not say which hoplab to use. ${EXAMPLES}`);
  if (/^(git\+)?https?:\/\/[^/]*@/.test(spec)) {
    throw new InputError(
      `hoplab's URL holds a login, which must not go into package.json. Give --package one without.`,
    );
  }
  const path = pathIn(spec, base);
  if (path === undefined) return spec;
  if (!existsSync(path)) throw new InputError(`There is no ${path} to install hoplab from. ${EXAMPLES}`);
  return `file:${relative(project, path).replaceAll(sep, '/')}`;
}

/** The source of the hoplab in `folder`, from what its installer was asked for. npx keeps such a record too. */
export function ownSpec(project: string, folder: string): string {
  if (existsSync(join(folder, 'scripts', 'cli.ts'))) return specFor(project, folder, folder);
  const owner = dirname(dirname(folder));
  const asked = basename(dirname(folder)) === 'node_modules' && versionIn(readPackageJson(owner), 'hoplab');
  if (!asked) throw new InputError(`Cannot tell where the hoplab in ${folder} came from. ${EXAMPLES}`);
  const commit = installedCommit(owner);
  return specFor(project, commit ? asked.replace(/(#.*)?$/, `#${commit}`) : asked, owner);
}

/** A branch may have moved on since. */
function installedCommit(owner: string): string | undefined {
  type Lock = { packages?: Record<string, { resolved?: string } | undefined> };
  try {
    const lock = JSON.parse(readFileSync(join(owner, 'node_modules', '.package-lock.json'), 'utf8')) as Lock;
    return /^git.*#([0-9a-f]{40,64})$/.exec(lock.packages?.['node_modules/hoplab']?.resolved ?? '')?.[1];
  } catch {
    return undefined;
  }
}
