/** The labels of a Mermaid flowchart. */
import { groupBy, inRuns } from '../../base/lists';
import { wrap } from '../../base/wrap';
import { STATUSES } from './marks';
import type { Box, Member } from './types';
import { groupText, markText } from './words';

const LINE_WIDTH = 48;

/** Any character that Mermaid, Markdown or HTML could take for syntax. */
const UNSAFE_CHARACTER = /[^\p{L}\p{N} ,.:/()'-]/gu;
/** The start of words that Mermaid acts on even inside quotes: styles, directions, icons, links and lists. */
const UNSAFE_START =
  /s(?=tyle)|c(?=lassDef)|d(?=irection\s)|f(?=a[a-z]?:fa-)|w(?=ww\.)|:(?=\/\/)|^-|^\d(?=\d*[.)] )/gu;
const UNSAFE = new RegExp(`${UNSAFE_CHARACTER.source}|${UNSAFE_START.source}`, 'gu');

/** Texts, each from a new line, in quotes. Lines beyond `most` are only counted. */
export function label(texts: readonly string[], most = Infinity): string {
  const lines = texts.flatMap((text) => wrap([text], LINE_WIDTH));
  const shown =
    lines.length > most + 1 ? [...lines.slice(0, most), `and ${lines.length - most} more lines`] : lines;
  return `"${shown.map(escaped).join('<br>')}"`;
}

/** A frame has room for one line. */
export function title(text: string): string {
  return `"${escaped(text)}"`;
}

/** Of one box, or of several that are drawn as one. Faults come first, so that they are the last to be cut. */
export function boxTexts(boxes: readonly [Box, ...Box[]]): string[] {
  const [first] = boxes;
  const members = boxes.flatMap((box) => box.members);
  if (boxes.length > 1) {
    const groups = boxes.filter(({ group }) => group && group !== 'passed');
    return [
      `${members.length} hosts`,
      ...groups.map((box) => `${groupText(box)}: ${box.name}`),
      ...memberTexts(members, (same) => shortened(inRuns(same.map(({ name }) => name))).join(', ')),
    ];
  }
  const texts = first.standsFor
    ? [first.standsFor]
    : first.kind === 'nodes'
      ? memberTexts(members, (same) =>
          [...groupBy(same, ({ details }) => details)]
            .map(
              ([details, alike]) => `${alike.map(({ name }) => name.split('/')[1]).join(', ')} (${details})`,
            )
            .join(', '),
        )
      : members.flatMap(({ details, mark }) => [details, ...(mark ? [markText(mark)] : [])]);
  const group = groupText(first);
  return [first.name, ...(group ? [group] : []), ...(texts.length > 0 ? texts : ['none'])];
}

function memberTexts(members: readonly Member[], list: (same: readonly Member[]) => string): string[] {
  const rank = ({ mark }: Member): number => STATUSES.indexOf(mark?.status ?? 'passed');
  const sorted = members.toSorted((a, b) => rank(a) - rank(b));
  return [...groupBy(sorted, ({ mark }) => (mark ? `${markText(mark)}: ` : ''))].map(
    ([mark, same]) => mark + list(same),
  );
}

/** Names a tenant only where it changes: `a/hop2, web1, b/hop2`. */
function shortened(names: readonly string[]): string[] {
  return names.map((name, index) => {
    const tenant = name.slice(0, name.indexOf('/') + 1);
    return names[index - 1]?.startsWith(tenant) ? name.slice(tenant.length) : name;
  });
}

function escaped(text: string): string {
  return text.replace(UNSAFE, (character) => `#${character.codePointAt(0)};`);
}
