/** The wildcards of ssh_config(5). */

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
