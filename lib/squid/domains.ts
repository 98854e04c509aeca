import { unique } from '../records';

/** Whether an allowlist entry takes in a name, or all that another entry does. */
export function covers(entry: string, name: string): boolean {
  return entry === name || (entry.startsWith('.') && `.${name}`.endsWith(entry));
}

/** Squid complains of, and in some versions stops at, an entry that another one already covers. */
export function withoutCovered(entries: readonly string[]): string[] {
  const distinct = unique(entries);
  return distinct.filter((name) => !distinct.some((entry) => entry !== name && covers(entry, name)));
}

/** The host names in lines that start with a URL or with `host:port`. Anything else is dropped. */
export function hostNamesIn(text: string): string[] {
  const pattern = /^(?:https?:\/\/(?:[^/@\s]*@)?)?((?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*)(?:[:/\s]|$)/gim;
  return unique([...text.matchAll(pattern)].map(([, name = '']) => name.toLowerCase()));
}
