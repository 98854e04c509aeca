/** Keeps the order in which keys first appear. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function commas(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(', ');
}

/** Three or more names that count up become `hop2..hop5`. */
export function inRuns(names: readonly string[]): string[] {
  const runs: string[][] = [];
  let next: string | undefined;
  for (const name of names) {
    if (name === next) runs.at(-1)?.push(name);
    else runs.push([name]);
    const [, stem, count] = /^(.*?)([1-9]\d{0,8})$/.exec(name) ?? [];
    next = count && `${stem}${Number(count) + 1}`;
  }
  return runs.flatMap((run) => (run.length < 3 ? run : `${run[0]}..${run.at(-1)?.split('/').at(-1)}`));
}
