import { join, relative, sep } from 'node:path';
import { App, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';

/** A path as seen from the folder in which Terraform runs, so that a moved project keeps working. */
export function pathFromStack(scope: Construct, path: string): string {
  const folder = join(App.of(scope).outdir, 'stacks', TerraformStack.of(scope).node.id);
  return relative(folder, path).replaceAll(sep, '/');
}
