import type { Fault } from '../model/settings/schema/faults';

export type KeyPath = readonly (string | number)[];

/** Stands for a value that no file could hold, and so fits no schema. */
export const UNFIT = Symbol('unfit');

/**
 * A scalar is kept as text, so that `010` or `1.10` loses nothing before the schema says what it should be.
 * Only variables, for which the schema cannot say, keep their types.
 */
export interface SourceNode {
  /** The path as typed. It stays true when the tree is mended around the node. */
  readonly path: KeyPath;
  /** Why the value is `UNFIT`. */
  readonly fault?: Fault;
  value: string | number | boolean | null | typeof UNFIT | SourceNode[] | Map<string, SourceNode>;
}

/** Whether a path leads into the `vars` of a node or of a provision step. */
export function isVariable([section, , list, , key, name]: KeyPath): boolean {
  return (
    section === 'tenants' &&
    (list === 'nodes' || list === 'provision') &&
    key === 'vars' &&
    name !== undefined
  );
}

type FaultOf = (value: unknown, ancestors: readonly unknown[]) => Fault | undefined;

/** What is `undefined` counts as left out. */
export function treeOf(
  data: unknown,
  path: KeyPath = [],
  faultOf?: FaultOf,
  ancestors: readonly unknown[] = [],
): SourceNode {
  const fault = faultOf?.(data, ancestors);
  if (fault) return { path, fault, value: UNFIT };
  if (typeof data !== 'object' || data === null) {
    const value = data as string | number | boolean | null | undefined;
    return { path, value: (isVariable(path) ? value : value?.toString()) ?? null };
  }
  const isList = Array.isArray(data);
  const children = Object.entries(data)
    .filter(([, child]) => child !== undefined)
    .map(
      ([key, child]) =>
        [key, treeOf(child, [...path, isList ? Number(key) : key], faultOf, [...ancestors, data])] as const,
    );
  return { path, value: isList ? children.map(([, node]) => node) : new Map(children) };
}

export function toData({ value }: SourceNode): unknown {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, node]) => [key, toData(node)]));
  return Array.isArray(value) ? value.map(toData) : value;
}

export function childOf({ value }: SourceNode, key: string | number): SourceNode | undefined {
  if (value instanceof Map) return value.get(String(key));
  return Array.isArray(value) && typeof key === 'number' ? value[key] : undefined;
}

/** Those of the mapping under `key`, if that is one. */
export function entriesOf(parent: SourceNode, key: string): [string, SourceNode][] {
  const value = childOf(parent, key)?.value;
  return value instanceof Map ? [...value] : [];
}

export interface Match {
  readonly node: SourceNode;
  readonly parent?: SourceNode;
  readonly key?: string | number;
  /** The end of the path that is not in the file. */
  readonly rest: KeyPath;
}

/** The node at `path`, or else its nearest ancestor. */
export function nearest(node: SourceNode, path: KeyPath): Match {
  let match: Match = { node, rest: path };
  for (const key of path) {
    const child = childOf(match.node, key);
    if (!child) break;
    match = { node: child, parent: match.node, key, rest: match.rest.slice(1) };
  }
  return match;
}

export function remove({ node, parent, key }: Match): void {
  const siblings = parent?.value;
  if (!parent) node.value = null;
  else if (Array.isArray(siblings)) parent.value = siblings.filter((sibling) => sibling !== node);
  else if (siblings instanceof Map) siblings.delete(String(key));
}

export function setChild(parent: SourceNode, key: string, child: SourceNode): void {
  if (!(parent.value instanceof Map)) parent.value = new Map();
  parent.value.set(key, child);
}
