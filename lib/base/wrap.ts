export const WIDTH = 100;
const LABEL_WIDTH = 8;
const ROW_INDENT = 2 + LABEL_WIDTH + 1;

/** Fills lines with pieces. A piece is broken, at its spaces if it has any, only if no line could hold it. */
export function wrap(pieces: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const piece of pieces.flatMap((whole) => broken(whole.replace(/\p{Cc}/gu, ' '), width))) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + piece.length <= width) lines[lines.length - 1] += ` ${piece}`;
    else lines.push(piece);
  }
  return lines;
}

/** How much of `width` a row leaves for its text. */
export const roomInRow = (width: number): number => width - ROW_INDENT;

/** Lines with a label in front of the first. */
export function labelled(label: string, lines: readonly string[]): string[] {
  return lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(LABEL_WIDTH)} ${line}`);
}

/** A labelled text, or no line if there is nothing to say. */
export function row(label: string, text: string | false | undefined, width = WIDTH): string[] {
  return text ? labelled(label, wrap([text], roomInRow(width))) : [];
}

function broken(piece: string, width: number): string[] {
  if (piece.length <= width) return [piece];
  return piece.match(new RegExp(`\\S{1,${width}}`, 'gu')) ?? [];
}
