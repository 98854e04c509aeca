/** The wildcards of ssh_config(5) and of file names. */

function translate(character: string): string {
  if (character === '*') return '.*';
  return character === '?' ? '.' : character.replace(/[$()+.[\\\]^{|}]/, '\\$&');
}

/** Whether a name matches one of the patterns and none of those that start with `!`. */
export function matchesList(name: string, patterns: readonly string[]): boolean {
  const matching = patterns.filter((pattern) =>
    new RegExp(`^${pattern.replace(/^!/, '').replace(/./g, translate)}$`).test(name),
  );
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

/** Unlike a host's pattern, a file's may hold a set such as `[0-9]`. */
export function matchesGlob(name: string, pattern: string): boolean {
  const source = pattern.replace(/\[!?(?:[a-z]-[a-z]|\d-\d|[\w.])+\]|./gi, (piece) =>
    piece.length > 1 ? piece.replace('!', '^') : translate(piece),
  );
  return new RegExp(`^${source}$`).test(name);
}
