import { uniq } from 'es-toolkit';

/** Whether an allowlist entry takes in a name, or all that another entry does. */
export function covers(entry: string, name: string): boolean {
  return entry === name || (entry.startsWith('.') && `.${name}`.endsWith(entry));
}

/** Squid complains of, and in some versions stops at, an entry that another one already covers. */
export function withoutCovered(entries: readonly string[]): string[] {
  const distinct = new Set(entries);
  return [...distinct].filter((name) => !widerEntries(name).some((entry) => distinct.has(entry)));
}

/** `.a.io` and `.io` for `a.io`. */
function widerEntries(name: string): string[] {
  const labels = name.split('.').filter(Boolean);
  return labels.map((_, index) => `.${labels.slice(index).join('.')}`).filter((entry) => entry !== name);
}

/** The host names in lines that start with a URL or with `host:port`. Anything else is dropped. */
export function hostNamesIn(text: string): string[] {
  const pattern = /^(?:https?:\/\/(?:[^/@\s]*@)?)?((?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*)(?:[:/\s]|$)/gim;
  return uniq([...text.matchAll(pattern)].map(([, name = '']) => name.toLowerCase()));
}
