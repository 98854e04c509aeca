import { statSync } from 'node:fs';
import { InputError } from '../../lib/base/errors';

/** Of `hoplab sandbox job`. */
export interface JobOptions {
  readonly inventory?: string;
  readonly credential?: string;
  readonly launch?: string;
  readonly image: string;
  readonly playbook?: string;
  readonly module?: string;
  readonly args?: string;
  readonly limit?: string;
  readonly forks?: string;
  readonly json?: boolean;
}

export function checkJobOptions(options: JobOptions): void {
  const { inventory, credential, launch, playbook, module, args, forks } = options;
  const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;
  if (!inventory === !launch) throw new InputError('Give either --inventory or --launch.');
  if (!playbook === !module) throw new InputError('Give either --playbook or --module.');
  if (credential !== undefined && !inventory) throw new InputError('--credential goes with --inventory.');
  if (args !== undefined && !module) throw new InputError('--args goes with --module.');
  if (forks !== undefined && !/^[1-9]\d*$/.test(forks)) {
    throw new InputError(`--forks takes a whole number from 1, not "${forks}".`);
  }
  for (const file of [launch, playbook]) {
    if (file && !isFile(file)) throw new InputError(`There is no file ${file}.`);
  }
}
