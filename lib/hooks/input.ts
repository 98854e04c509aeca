import { gunzipSync } from 'node:zlib';
import { InputError } from '../errors';
import type { Lab } from '../manifest/types';

/*
 * Terraform hands a step its part of the lab in numbered environment variables, as gzipped JSON. That
 * keeps keys out of argv, plans and the step's own state, and each variable under Linux's 128 KiB.
 */
export const INPUT_PREFIX = 'HOPLAB_INPUT_';
export const INPUT_CHUNK = 100_000;

/** A destroy hook sees only its own resource, whose input is JSON with no secret. */
export const REGISTRATION_VARIABLE = 'HOPLAB_REGISTRATION';

/** Takes the input out of the environment, so that no child process inherits it. */
export function takeStepInput<T = Lab>(environment: NodeJS.ProcessEnv = process.env): T {
  let packed = '';
  for (let index = 0; `${INPUT_PREFIX}${index}` in environment; index += 1) {
    packed += environment[`${INPUT_PREFIX}${index}`];
    delete environment[`${INPUT_PREFIX}${index}`];
  }
  if (packed === '') throw new InputError('This command is run by Terraform, as a part of cdktf deploy.');
  return JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString()) as T;
}

export function readRegistration<T>(): T {
  return JSON.parse(process.env[REGISTRATION_VARIABLE] ?? '') as T;
}
