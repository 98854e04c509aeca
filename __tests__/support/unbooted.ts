import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unbootedLab, withoutSteps } from '../../bench/labs';
import { stackName } from '../../lib/model/plan/names';
import { newRunner } from './pipeline';

/** A project whose hosts do not boot, and whose steps that would log in do nothing. `labs` are the file's lab and its instances. */
export function unbootedRunner(labs, size, { settings = {}, ...options } = {}) {
  const runner = newRunner(labs[0].split('--')[0], { ...unbootedLab(size), ...settings }, options);
  for (const lab of labs) {
    const folder = join(runner.home, 'cdktf.out', 'stacks', stackName(lab, 'lab'));
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, 'override.tf.json'),
      withoutSteps(['configure_exit', 'configure_tenant', 'configure_shared', 'verify']),
    );
  }
  return runner;
}
