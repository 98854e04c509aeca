import { isObject } from './records';

/* Checks of stored JSON. Every command reads state, and loading zod takes longer than most commands do. */

/** Returns the path of the first value that does not fit, or nothing. It never quotes a value, which may be a key. */
export type Shape = (value: unknown, path: string) => string | undefined;

export const fitting =
  (fits: (value: unknown) => boolean): Shape =>
  (value, path) =>
    fits(value) ? undefined : path;

export const string = fitting((value) => typeof value === 'string');
export const filledText = fitting((value) => typeof value === 'string' && value !== '');
export const number = fitting((value) => typeof value === 'number');
export const boolean = fitting((value) => typeof value === 'boolean');

export const choice = (...choices: readonly unknown[]): Shape => fitting((value) => choices.includes(value));

export const optional =
  (shape: Shape): Shape =>
  (value, path) =>
    value === undefined || value === null ? undefined : shape(value, path);

export const either =
  (...shapes: readonly Shape[]): Shape =>
  (value, path) =>
    shapes.some((shape) => shape(value, path) === undefined) ? undefined : path;

export const listOf =
  (shape: Shape): Shape =>
  (value, path) =>
    Array.isArray(value) ? firstFault(value, (item, index) => shape(item, `${path}[${index}]`)) : path;

export const mapOf =
  (shape: Shape): Shape =>
  (value, path) =>
    isObject(value) ? firstFault(Object.keys(value), (key) => shape(value[key], `${path}.${key}`)) : path;

/** Further fields are allowed, since a later release may add some. */
export const fields =
  (shapes: Readonly<Record<string, Shape>>): Shape =>
  (value, path) =>
    isObject(value)
      ? firstFault(Object.entries(shapes), ([key, shape]) => shape(value[key], `${path}.${key}`))
      : path;

export const sourceShape = either(fields({ file: string }), fields({ variable: string }));

/** A string that holds JSON of this shape. */
export const jsonOf =
  (shape: Shape): Shape =>
  (value, path) => {
    const parsed = typeof value === 'string' ? parseJson(value) : undefined;
    return parsed === undefined ? path : shape(parsed, path);
  };

/** Returns nothing for bad JSON. The parser's own error quotes the text around the fault, which may be a key. */
export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export function firstFault<T>(
  items: readonly T[],
  check: (item: T, index: number) => string | undefined,
): string | undefined {
  for (const [index, item] of items.entries()) {
    const fault = check(item, index);
    if (fault !== undefined) return fault;
  }
  return undefined;
}
