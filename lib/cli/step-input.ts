import { gunzipSync } from 'node:zlib';
import { InputError } from '../base/errors';
import { INPUT_PREFIX, REGISTRATION_VARIABLE } from '../model/steps/variables';
import type { DeployedLab } from '../model/stored/manifest';

/** Takes the input out of the environment, so that no child process inherits it. */
export function takeStepInput<T = DeployedLab>(environment: NodeJS.ProcessEnv = process.env): T {
  let packed = '';
  for (let index = 0; `${INPUT_PREFIX}${index}` in environment; index += 1) {
    packed += environment[`${INPUT_PREFIX}${index}`];
    delete environment[`${INPUT_PREFIX}${index}`];
  }
  if (packed === '') throw new InputError('This command is run by Terraform, as a part of a deploy.');
  return JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString()) as T;
}

export function readRegistration<T>(): T {
  return JSON.parse(process.env[REGISTRATION_VARIABLE] ?? '') as T;
}
