import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { App, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { HOPLAB_PROGRAM } from '../lib/base/package-files';
import { literal } from './hcl';

/** The folder in which Terraform runs, as the app names it. */
export function stackFolder(scope: Construct): string {
  return resolve(App.of(scope).outdir, 'stacks', TerraformStack.of(scope).node.id);
}

/** Follows the symbolic links in a path whose last parts may not exist yet. */
export function physicalPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(physicalPath(dirname(path)), basename(path));
}

/** A path as seen from the folder in which Terraform runs, so that a moved project keeps working. */
export function pathFromStack(scope: Construct, path: string): string {
  // The system takes `..` from where the folder really is, not from a link that leads to it.
  return relative(physicalPath(stackFolder(scope)), path).replaceAll(sep, '/');
}

/** The arguments with which Terraform starts this hoplab. */
export function hoplabCommand(scope: Construct, ...args: readonly string[]): string[] {
  return ['node', literal(pathFromStack(scope, HOPLAB_PROGRAM)), ...args];
}
