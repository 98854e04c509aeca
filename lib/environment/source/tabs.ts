/** YAML forbids tabs in indentation. They are read as spaces if the file means the same however wide a tab is. */

const TAB_WIDTHS = [2, 4, 8];

const LEADING_SPACE = /^[ \t]*/;
/** What follows the dash of a list's entry is indentation too. */
const INDENTATION = /^[ \t]*(?:-[ \t]+)*/;

export interface Spaced {
  /** Its lines keep their numbers. */
  readonly text: string;
  /** The index of the first line whose place depends on the width of a tab. With one, `text` is as typed. */
  readonly doubtfulLine?: number;
}

export function expandTabs(text: string): Spaced {
  const lines = text.split('\n');
  /** The indentation of each level that is open. */
  const levels = [''];
  /** Within a block scalar, tabs beyond this margin are text, as a Makefile's are. */
  let margin: string | undefined;
  let header: string | undefined;

  for (const [index, line] of text.includes('\t') ? lines.entries() : []) {
    const indent = LEADING_SPACE.exec(line)?.[0] ?? '';
    const isBlank = indent === line;
    if (header && !isBlank) {
      const spaces = /^ */.exec(line)?.[0] ?? '';
      margin = compare(spaces, levels.at(-1)) > 0 ? spaces : indent;
      header = undefined;
    }
    if (margin !== undefined && line.startsWith(margin)) {
      lines[index] = expand(margin) + line.slice(margin.length);
      continue;
    }
    lines[index] = line.replace(INDENTATION, (start) => expand(start));
    if (isBlank) continue;
    if (margin !== undefined && !(compare(indent, margin) < 0)) return { text, doubtfulLine: index };
    margin = undefined;
    if (line[indent.length] === '#') continue;

    while (compare(indent, levels.at(-1)) < 0) levels.pop();
    const step = compare(indent, levels.at(-1));
    // A line with no dash or key continues a value, and opens no level.
    if (step > 0 && /[-:](\s|$)/.test(line)) levels.push(indent);
    header = blockHeaderOf(line);
    // A header such as `|2` counts its indentation in spaces.
    if (Number.isNaN(step) || /\d/.test(header ?? '')) return { text, doubtfulLine: index };
  }
  return { text: lines.join('\n') };
}

/** Positive if `a` is the deeper, and NaN if that depends on the width of a tab. */
function compare(a: string, b = ''): number {
  const [sign = 0, ...others] = TAB_WIDTHS.map((width) =>
    Math.sign(expand(a, width).length - expand(b, width).length),
  );
  return others.every((other) => other === sign) ? sign : NaN;
}

function expand(start: string, width = 2): string {
  return start
    .split('\t')
    .reduce((before, after) => before + ' '.repeat(width - (before.length % width)) + after);
}

/** The `|` or `>` with which a line opens a block scalar. */
function blockHeaderOf(line: string): string | undefined {
  const [last = '', before = '-'] = (line.split(/\s#/)[0] ?? '').trim().split(/\s+/).reverse();
  return /^[|>][-+\d]*$/.test(last) && /^-$|:$|^[&!]/.test(before) ? last : undefined;
}
