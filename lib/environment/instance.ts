import { createHash } from 'node:crypto';
import { InputError } from '../base/errors';

export const INSTANCE_VARIABLE = 'HOPLAB_INSTANCE';

const LONGEST = 20;
const HASH_LENGTH = 6;
const PLAIN = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** The lab that a name on the command line means: `dev`, its instance in HOPLAB_INSTANCE, or `dev--<instance>` in full. */
export function labNameOf(name: string): string {
  const [environment = '', ...rest] = name.split('--');
  if (!/^[\w.-]+$/.test(environment))
    throw new InputError(`"${name}" is not the name of an environment, such as dev.`);
  const instance = rest.length > 0 ? instanceName(rest.join('--')) : currentInstance();
  return instance ? `${environment}--${instance}` : environment;
}

export function currentInstance(): string | undefined {
  const typed = process.env[INSTANCE_VARIABLE]?.trim();
  return typed ? instanceName(typed) : undefined;
}

/** Takes any branch's name. One that has to be changed gets a hash, so that `a/b` and `a-b` stay two labs. */
function instanceName(typed: string): string {
  if (PLAIN.test(typed) && typed.length <= LONGEST) return typed;
  const words = typed.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const stem = words
    .join('-')
    .slice(0, LONGEST - HASH_LENGTH - 1)
    .replace(/-$/, '');
  return [stem, createHash('sha256').update(typed).digest('hex').slice(0, HASH_LENGTH)]
    .filter(Boolean)
    .join('-');
}
