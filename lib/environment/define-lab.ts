import { InputError } from '../base/errors';
import type { Environment, LabSettings } from '../model/settings/types';
import { checkEnvironment } from './check-environment';
import { readSettings } from './source/read-settings';

type KeysOf<Form> = Form extends readonly unknown[] ? never : Form extends object ? keyof Form : never;
type Under<Form, Key> = Form extends object ? Form[Key & keyof Form] : never;

/** The compiler looks for unknown keys only in a literal, so this finds them in a variable too. */
type KnownKeys<Given, Form> = Given extends readonly (infer Item)[]
  ? readonly KnownKeys<Item, Under<Form, number>>[]
  : Given extends object
    ? {
        readonly [Key in keyof Given]: Key extends KeysOf<Form> | number
          ? KnownKeys<Given[Key], Under<Form, Key>>
          : { unknownKey: Key };
      }
    : unknown;

/**
 * Checks settings that have the form of the environment file, as `hoplab check` does a file.
 * Throws an EnvironmentError with everything that is wrong with them. `HOPLAB_INSTANCE` has no effect.
 *
 * @example
 * defineLab('dev', { region: 'us-east-1', admitRunner: true, tenants: { shop: { slot: 1, nodes: { web1: {} } } } });
 */
export function defineLab<const Given extends LabSettings>(
  name: string,
  settings: Given & NoInfer<KnownKeys<Given, LabSettings>>,
): Environment {
  if (typeof name !== 'string')
    throw new InputError("defineLab takes the lab's name first, and then its settings.");
  return checkEnvironment(name, readSettings(settings, name));
}
