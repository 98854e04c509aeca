/** Looks up a key that must be there, such as a host that the Plan itself names. */
export function get<T>(record: Readonly<Record<string, T>>, key: string): T {
  const value = Object.hasOwn(record, key) ? record[key] : undefined;
  if (value === undefined) throw new Error(`"${key}" is missing`);
  return value;
}

/** Entries in key order, so that the order in which a file lists things never matters. */
export function sortedEntries<T>(record: Readonly<Record<string, T>>): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The items if the condition holds, for spreading into a list. */
export const when = <T>(condition: unknown, ...items: T[]): T[] => (condition ? items : []);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What JSON can hold. */
export type Value = string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };
