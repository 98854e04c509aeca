/** The building blocks of every section. Scalars reach them as text, and an empty value as null. */
import { z } from 'zod';
import { suggest } from '../../base/suggest';
import { type Fault, secretFault } from '../problems';

export const MAX_ENTRIES = 5000;

// For the JSON Schema, in which zod would leave out the short forms.
const LIST_TYPES = { type: ['array', 'string', 'integer', 'null'] };
const MAPPING_TYPES = { type: ['object', 'null'] };

/** Returns the normal form of a text, or what is wrong with it. */
export type TextRule<T extends string = string> = (typed: string) => T | Fault;

export function report(context: z.RefinementCtx, fault: Fault, path: string[] = []): never {
  context.addIssue({ code: 'custom', path, message: fault.message, params: fault });
  return z.NEVER;
}

export function text<T extends string>(rule: TextRule<T>): z.ZodType<T> {
  return z.string().transform((typed, context): T => {
    const result = secretFault(typed) ?? rule(typed);
    return typeof result === 'string' ? result : report(context, result);
  });
}

export function matching(pattern: RegExp, message: string, mend: string): TextRule {
  return (typed) => (pattern.test(typed.trim()) ? typed.trim() : { message, mend });
}

export function oneOf<const T extends string>(values: readonly T[]): z.ZodType<T> {
  const message = values.length === 1 ? `Only "${values[0]}" exists today.` : 'Not a known value.';
  return text<T>(
    (typed) =>
      values.find((value) => value === typed.trim().toLowerCase()) ?? {
        message,
        mend: suggest(typed, values),
      },
  ).meta({ enum: [...values] });
}

export function integer(min: number, max: number): z.ZodType<number> {
  const range = `a whole number from ${min} to ${max}`;
  return z.preprocess(
    (typed, context) => {
      if (typeof typed !== 'string') return typed;
      if (/^0\d+$/.test(typed)) {
        const mend = `Write ${range} without it.`;
        return report(context, { message: 'A leading zero means octal to some YAML tools.', mend });
      }
      return /^\d{1,9}$/.test(typed.trim()) ? Number(typed) : NaN;
    },
    z.int({ error: range }).min(min).max(max),
  );
}

export const port = integer(1, 65535);

export const flag = z.preprocess(
  (typed) => {
    if (typeof typed !== 'string') return typed;
    if (/^(true|yes|on)$/i.test(typed)) return true;
    return /^(false|no|off)$/i.test(typed) ? false : typed;
  },
  z.boolean({ error: 'true or false' }),
);

/** A list, for which a lone value or nothing may stand. */
export function list<T extends z.ZodType>(
  item: T,
  { min = 0, max = MAX_ENTRIES } = {},
): z.ZodType<z.output<T>[]> {
  const error = `a list of ${min} to ${max}`;
  return z
    .preprocess(
      (typed) => (typeof typed === 'string' ? [typed] : typed === null ? [] : typed),
      z.array(item).min(min, { error }).max(max, { error }),
    )
    .meta(LIST_TYPES);
}

function emptyAsMapping(typed: unknown): unknown {
  return typed === null ? {} : typed;
}

/** A mapping with fixed keys. An issue about other keys carries the known ones: see `knownKeys`. */
export function section<T extends z.ZodRawShape>(shape: T): z.ZodType<z.output<z.ZodObject<T>>> {
  const error = ({ code }: { code?: string }): string | undefined =>
    code === 'unrecognized_keys' ? Object.keys(shape).join() : undefined;
  return z.preprocess(emptyAsMapping, z.strictObject(shape, { error })).meta(MAPPING_TYPES);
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
): z.ZodType<Record<string, z.output<T>>> {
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
    { when: ({ value }) => typeof value === 'object' && value !== null && !Array.isArray(value) },
  );
  const withinLimit = (typed: unknown, context: z.RefinementCtx): unknown => {
    const count = typeof typed === 'object' ? Object.keys(typed ?? {}).length : 0;
    if (count <= MAX_ENTRIES) return emptyAsMapping(typed);
    return report(context, { message: `This has ${count} entries.`, mend: `Keep it to ${MAX_ENTRIES}.` });
  };
  return z.preprocess(withinLimit, record).meta(MAPPING_TYPES);
}

export function withNormalKeys<T>(rule: TextRule, entries: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(entries).map(([key, value]) => {
      const result = rule(key);
      return [typeof result === 'string' ? result : key, value];
    }),
  );
}

/** From 1 to `max` of something, given as a count or one by one. */
export function countOrList<T extends z.ZodType>(item: T, max: number): z.ZodType<number | z.output<T>[]> {
  const error = `a list of 1 to ${max}`;
  return z.union([integer(1, max), z.array(item).min(1, { error }).max(max, { error })]);
}
