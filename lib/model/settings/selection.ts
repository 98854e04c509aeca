/** What the names under `from`, `to` and `hosts` stand for inside one tenant. */
import { uniq } from 'es-toolkit';
import type { Os } from './systems';

/** A tenant's nodes, by their short names. */
export type Nodes = Readonly<Record<string, { readonly os: Os; readonly groups?: readonly string[] }>>;

export const ALL = 'all';

/** A name is a node, a group, a system's group such as `linux`, or `all`. A node's own name comes first. */
export function selectNodes(nodes: Nodes, names: readonly string[]): string[] {
  const groupNames = names.filter((name) => !Object.hasOwn(nodes, name));
  return Object.entries(nodes)
    .filter(
      ([name, { os, groups = [] }]) =>
        names.includes(name) || [ALL, os, ...groups].some((group) => groupNames.includes(group)),
    )
    .map(([name]) => name)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

/** Every name that stands for some node. */
export function namesIn(nodes: Nodes): string[] {
  const all = Object.values(nodes);
  return uniq([
    ...all.flatMap(({ groups = [] }) => groups),
    ...Object.keys(nodes),
    ...all.map(({ os }) => os),
    ALL,
  ]);
}
