import { existsSync, readFileSync } from 'node:fs';
import { stackName } from '../../model/plan/names';
import type { Environment } from '../../model/settings/types';
import { statePath } from '../../model/stored/state-place';
import { usersStack } from './noted-stacks';

/** Variables that CI systems set. Jenkins and Azure Pipelines set no `CI`. */
export const CI_VARIABLES = ['CI', 'JENKINS_URL', 'TF_BUILD', 'TEAMCITY_VERSION'];

/** Ways in which a lab is about to be lost. */
export function stateWarnings({ name, state }: Pick<Environment, 'name' | 'state'>): string[] {
  if (!state) {
    if (!CI_VARIABLES.some((variable) => !/^(|0|false)$/i.test(process.env[variable] ?? ''))) return [];
    if (usersStack(name)) return [];
    return [
      'STATE IS LOCAL, AND THIS IS A CI RUNNER. When its disk is wiped, the lab goes on billing and no destroy can find it. Add "state: s3://<bucket>" to the file.',
    ];
  }
  const file = statePath(stackName(name, 'lab'));
  if (!existsSync(file) || !/"mode":\s*"managed"/.test(readFileSync(file, 'utf8'))) return [];
  return [
    `The file names a bucket, and ${file} still holds a lab. Move it there by one deploy with --migrate-state, then delete that file.`,
  ];
}
