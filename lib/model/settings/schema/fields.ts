/**
 * The building blocks of every section. Scalars reach them as text, and an empty value as null.
 * The input type of each is what code may write for it, and so makes up `LabSettings`.
 */
import { mapKeys, uniq } from 'es-toolkit';
import * as z from 'zod';
import { isObject } from '../../../base/records';
import { suggest } from '../../../base/suggest';
import { type Fault, secretFault } from './faults';

export const MAX_ENTRIES = 5000;

// For the JSON Schema, in which zod would leave out the short forms.
const LIST_TYPES = { type: ['array', 'string', 'integer', 'null'] };
const MAPPING_TYPES = { type: ['object', 'null'] };

/** Returns the normal form of a text, or what is wrong with it. */
export type TextRule<T extends string = string> = (typed: string) => T | Fault;

/** States the input type, which zod cannot infer from a function that takes anything. */
export function written<Output, Input>(schema: z.ZodType<Output>): z.ZodType<Output, Input> {
  return schema as z.ZodType<Output, Input>;
}

export function report(context: z.RefinementCtx, fault: Fault, path: (string | number)[] = []): never {
  context.addIssue({ code: 'custom', path, message: fault.message, params: fault });
  return z.NEVER;
}

export function text<T extends string, Input = string>(
  rule: TextRule<T>,
  faultOfSecret = secretFault,
): z.ZodType<T, NoInfer<Input>> {
  return written(
    z.string().transform((typed, context): T => {
      const result = faultOfSecret(typed) ?? rule(typed);
      return typeof result === 'string' ? result : report(context, result);
    }),
  );
}

export function matching(pattern: RegExp, message: string, mend: string): TextRule {
  return (typed) => (pattern.test(typed.trim()) ? typed.trim() : { message, mend });
}

export function oneOf<const T extends string>(values: readonly T[]): z.ZodType<T, T> {
  const rule: TextRule<T> = (typed) =>
    values.find((value) => value === typed.trim().toLowerCase()) ?? {
      message: 'Not a known value.',
      mend: suggest(typed, values),
    };
  return text<T, T>(rule).meta({ enum: [...values] });
}

export function integer(min: number, max: number): z.ZodType<number, number> {
  const range = `a whole number from ${min} to ${max}`;
  const toNumber = (typed: unknown, context: z.RefinementCtx): unknown => {
    if (typeof typed !== 'string') return typed;
    if (!/^0\d+$/.test(typed)) return /^\d{1,9}$/.test(typed.trim()) ? Number(typed) : NaN;
    const mend = `Write ${range} without it.`;
    return report(context, { message: 'A leading zero means octal to some YAML tools.', mend });
  };
  return written(z.preprocess(toNumber, z.int({ error: range }).min(min).max(max)));
}

export const port = integer(1, 65535);

function toBoolean(typed: unknown): unknown {
  if (typeof typed !== 'string') return typed;
  if (/^(true|yes|on)$/i.test(typed)) return true;
  return /^(false|no|off)$/i.test(typed) ? false : typed;
}

export const flag = written<boolean, boolean>(z.preprocess(toBoolean, z.boolean({ error: 'true or false' })));

/** A list, for which a lone value or nothing may stand. */
export function list<T extends z.ZodType>(
  item: T,
  { min = 0, max = MAX_ENTRIES } = {},
): z.ZodType<readonly z.output<T>[], readonly z.input<T>[] | Exclude<z.input<T>, object>> {
  const error = `a list of ${min} to ${max}`;
  const toList = (typed: unknown): unknown =>
    typeof typed === 'string' ? [typed] : typed === null ? [] : typed;
  return written(
    z.preprocess(toList, z.array(item).min(min, { error }).max(max, { error })).meta(LIST_TYPES),
  );
}

/** A list that drops repeats, and so is only for keys whose entries no later check refers to by position. */
export function set<T extends z.ZodType>(
  item: T,
  limits?: { min?: number; max?: number },
): ReturnType<typeof list<T>> {
  return list(item, limits).overwrite(uniq);
}

function emptyAsMapping(typed: unknown): unknown {
  return typed === null ? {} : typed;
}

/** A mapping with fixed keys. An issue about other keys carries the known ones: see `knownKeys`. */
export function section<T extends z.ZodRawShape>(
  shape: T,
): z.ZodType<Readonly<z.output<z.ZodObject<T>>>, Readonly<z.input<z.ZodObject<T>>>> {
  const error = ({ code }: { code?: string }): string | undefined =>
    code === 'unrecognized_keys' ? Object.keys(shape).join() : undefined;
  return written(z.preprocess(emptyAsMapping, z.strictObject(shape, { error })).meta(MAPPING_TYPES));
}

export function knownKeys(issue: z.core.$ZodIssueUnrecognizedKeys): string[] {
  return issue.message.split(',');
}

/**
 * A mapping whose keys the user chooses. Unlike zod's own record, it checks the value of a bad key too.
 * Keys stay as typed, for the paths of later faults: see `withNormalKeys`.
 */
export function byName<T extends z.ZodType>(
  rule: TextRule,
  value: T,
): z.ZodType<Readonly<Record<string, z.output<T>>>, Readonly<Record<string, z.input<T> | undefined>>> {
  const record = z.record(z.string(), value).superRefine(
    (entries, context) => {
      const seen = new Set<string>();
      for (const key of Object.keys(entries)) {
        const result = rule(key);
        if (typeof result !== 'string') report(context, { ...result, inKey: true }, [key]);
        else if (seen.has(result)) {
          const fault = {
            message: `This is ${result} again, spelt another way.`,
            mend: 'Keep one of the two.',
          };
          report(context, { ...fault, inKey: true }, [key]);
        } else seen.add(result);
      }
    },
    { when: ({ value }) => isObject(value) },
  );
  const withinLimit = (typed: unknown, context: z.RefinementCtx): unknown => {
    const count = typeof typed === 'object' ? Object.keys(typed ?? {}).length : 0;
    if (count <= MAX_ENTRIES) return emptyAsMapping(typed);
    return report(context, { message: `This has ${count} entries.`, mend: `Keep it to ${MAX_ENTRIES}.` });
  };
  return written(z.preprocess(withinLimit, record).meta(MAPPING_TYPES));
}

export function withNormalKeys<T>(rule: TextRule, entries: Readonly<Record<string, T>>): Record<string, T> {
  return mapKeys(entries, (_value, key) => {
    const result = rule(key);
    return typeof result === 'string' ? result : key;
  });
}

/** From 1 to `max` of something, given as a count or one by one. */
export function countOrList<T extends z.ZodType>(
  item: T,
  max: number,
): z.ZodType<number | readonly z.output<T>[], number | readonly z.input<T>[]> {
  const error = `a list of 1 to ${max}`;
  return z.union([integer(1, max), z.array(item).min(1, { error }).max(max, { error })]);
}
