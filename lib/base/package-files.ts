import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The folder of the hoplab that is running: a checkout, or an installed package. */
export const PACKAGE_ROOT = dirname(require.resolve('hoplab/package.json'));

/** A file that ships with hoplab, by its path in the repository. `__dirname` would be the bundle's folder. */
export const packagePath = (path: string): string => join(PACKAGE_ROOT, path);

export const packageText = (path: string): string => readFileSync(packagePath(path), 'utf8');

/** What Terraform, ssh and the sandbox give to `node` to start this hoplab. */
export const HOPLAB_PROGRAM = packagePath('scripts/hoplab.js');
