import { join, relative, sep } from 'node:path';
import { App, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { literal } from './hcl';

/** A path as seen from the folder in which Terraform runs, so that a moved project keeps working. */
export function pathFromStack(scope: Construct, path: string): string {
  const folder = join(App.of(scope).outdir, 'stacks', TerraformStack.of(scope).node.id);
  return relative(folder, path).replaceAll(sep, '/');
}

/** The arguments with which Terraform starts this hoplab. */
export function hoplabCommand(scope: Construct, ...args: readonly string[]): string[] {
  return ['node', literal(pathFromStack(scope, join(__dirname, '..', 'scripts', 'hoplab.js'))), ...args];
}
