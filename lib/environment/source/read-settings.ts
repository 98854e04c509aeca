/** Reads settings that code gives as if a file held them. */
import { isObject } from '../../base/records';
import type { Fault } from '../../model/settings/schema/faults';
import { placeholderIn } from '../../model/settings/schema/free-text';
import { EnvironmentError, type SettingsSource } from '../problems';
import { treeOf } from '../source-tree';
import { sizeMeter, TOO_LARGE } from './limits';

const TOKEN: Fault = {
  message: 'This is a CDKTF token, which has no value until Terraform runs.',
  mend: 'Give a plain value: hoplab checks and plans a lab during synthesis.',
};

export function readSettings(settings: unknown, lab: string): SettingsSource {
  const isPastLimit = sizeMeter();
  const root = treeOf(settings, [], (value, ancestors) => {
    if (isPastLimit(ancestors.length, value)) throw new EnvironmentError([{ lab, path: '', ...TOO_LARGE }]);
    if (isToken(value)) return TOKEN;
    const kind = ancestors.includes(value) ? 'a reference to a value that contains it' : unfitKind(value);
    if (!kind) return undefined;
    return {
      message: `This is ${kind}, which an environment file could not hold.`,
      mend: 'Use only strings, finite numbers, booleans, arrays and plain objects.',
    };
  });
  return { root, problems: [], placeOf: () => ({ lab }) };
}

/** CDKTF encodes a token as a string, a number, a list's one entry or a map's one key, or leaves it an IResolvable. */
function isToken(value: unknown): boolean {
  if (typeof value === 'string' || typeof value === 'number')
    return placeholderIn(String(value)) !== undefined;
  return isObject(value) && (typeof value.resolve === 'function' || Object.keys(value).some(isToken));
}

function unfitKind(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (['function', 'symbol', 'bigint'].includes(typeof value)) return `a ${typeof value}`;
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, '__proto__')) return 'an object with the key __proto__';
  // A plain object from another realm, such as a test runner's, has another Object.prototype.
  const isPlain = Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null;
  return isPlain ? undefined : `an instance of ${value.constructor?.name}`;
}
