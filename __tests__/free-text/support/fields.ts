import { environmentJsonSchema } from '../../../lib/environment/json-schema';
import { environmentSchema } from '../../../lib/model/settings/schema/environment';

const ITEM = '[]';
const ANY = '*';
const KEY = '<key>';

function* leavesOf(schema, steps) {
  if (schema.$ref) throw new Error(`${steps.join('.')}: this walk follows no $ref`);
  const forms = [schema.anyOf, schema.oneOf, schema.allOf].flatMap((each) => each ?? []);
  for (const form of forms) yield* leavesOf(form, steps);
  for (const [name, child] of Object.entries(schema.properties ?? {}))
    yield* leavesOf(child, [...steps, name]);
  if (schema.items) yield* leavesOf(schema.items, [...steps, ITEM]);
  if (typeof schema.additionalProperties === 'object') {
    yield [...steps, KEY];
    yield* leavesOf(schema.additionalProperties, [...steps, ANY]);
  }
  const isBranch = forms.length > 0 || schema.items || schema.properties || schema.additionalProperties;
  if (!isBranch && [schema.type ?? 'string'].flat().includes('string')) yield steps;
}

const nameOf = (steps) => steps.join('.').replaceAll(`.${ITEM}`, ITEM);
const STEPS = new Map([...leavesOf(environmentJsonSchema(), [])].map((steps) => [nameOf(steps), steps]));

/** Every text and every user-chosen key in the schema, such as `tenants.*.allow[]` and `tags.<key>`. */
export const FIELDS = [...STEPS.keys()];

export const isKey = (field) => field.endsWith(KEY);

function pathsIn(value, [step, ...rest]) {
  if (step === undefined) return typeof value === 'string' ? [[]] : [];
  if (typeof value !== 'object' || Array.isArray(value) !== (step === ITEM)) return [];
  if (step === KEY) return Object.keys(value).map((key) => [key]);
  const keys = step === ITEM ? [...value.keys()] : step === ANY ? Object.keys(value) : [step];
  return keys.flatMap((key) => pathsIn(value[key], rest).map((path) => [key, ...path]));
}

function replace(value, [step, ...rest], change) {
  if (rest.length === 0) return change(value, step);
  return put(value, step, replace(value[step], rest, change));
}

const put = (parent, step, child) =>
  Array.isArray(parent) ? parent.with(step, child) : { ...parent, [step]: child };

const rename = (parent, step, name) =>
  Object.fromEntries(Object.entries(parent).map(([key, value]) => [key === step ? name : key, value]));

/** Each place where the settings have the field. `set` returns a copy with another text there. */
export function placesOf(field, settings) {
  return pathsIn(settings, STEPS.get(field)).map((path) => ({
    text: isKey(field) ? path.at(-1) : path.reduce((value, step) => value[step], settings),
    pathWith: (text) => (isKey(field) ? path.with(-1, text) : path),
    set: (text, within = settings) =>
      replace(within, path, (parent, step) => (isKey(field) ? rename : put)(parent, step, text)),
  }));
}

/** Every text in a value, keys too. */
export function stringsIn(value) {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return (Array.isArray(value) ? value : Object.entries(value).flat()).flatMap(stringsIn);
}

/** The texts that the schema keeps, or none if it refuses one. Much quicker than checking a file. */
export const schemaStrings = (settings) => stringsIn(environmentSchema.safeParse(settings).data);
