/** Draws a lab as text: a frame for each zone, and in it a few rows for each tenant. */
import { partition } from 'es-toolkit';
import { commas, groupBy, inRuns } from '../../base/lists';
import { labelled, roomInRow, row, WIDTH, wrap } from '../../base/wrap';
import { STATUS_WORDS } from '../../lab/findings/report';
import { PROXY } from '../../model/plan/names';
import type { Arrow, Box, Drawing, Member, Section } from './types';
import { arrowLabels, groupText, resultTexts, shortName } from './words';

const INNER = WIDTH - '│ '.length;
const ROOM = roomInRow(INNER);

/** `facts` are lines to go under the title. */
export function toTerminal(drawing: Drawing, facts: readonly string[] = []): string[] {
  const ends = new Ends(drawing);
  const arrows = groupBy(drawing.arrows, (arrow) => ends.homeOf(arrow));
  const frames = drawing.areas.flatMap(({ title, sections }, index) => [
    `${index === 0 ? '┌' : '├'}─ ${title}${sections.length === 0 ? ': no hosts' : ''} `.padEnd(WIDTH, '─'),
    ...sections
      .flatMap((section) => ['', ...sectionLines(section, arrows.get(section) ?? [], ends)])
      .slice(1)
      .map((line) => `│ ${line}`.trimEnd()),
  ]);
  const results = drawing.results.flatMap((result) =>
    resultTexts(result).flatMap(([word, text]) => row(word, `${result.place}: ${text}`)),
  );
  return [...wrap([drawing.title], WIDTH), ...facts, '', ...frames, '└'.padEnd(WIDTH, '─'), ...results];
}

/** Knows where each end of an arrow is, and what it is called. */
class Ends {
  private readonly sections = new Map<string, Section>();
  private readonly names = new Map<string, readonly string[]>();
  private readonly ofProxy?: Section;

  constructor({ areas, outside }: Drawing) {
    for (const { id, names } of outside) this.names.set(id, names);
    for (const section of areas.flatMap(({ sections }) => sections)) {
      for (const { id, name } of section.boxes) {
        this.sections.set(id, section);
        this.names.set(id, [name]);
        if (name === PROXY) this.ofProxy = section;
      }
    }
  }

  /** An arrow is drawn once: with its tenant, or else where it starts. Only squid joins two outsiders. */
  homeOf({ from, to }: Arrow): Section | undefined {
    const sections = [this.sections.get(from), this.sections.get(to)];
    return (
      sections.find((section) => section?.tenant !== undefined) ?? sections.find(Boolean) ?? this.ofProxy
    );
  }

  isIn(section: Section, id: string): boolean {
    return this.sections.get(id) === section;
  }

  namesOf(section: Section, id: string): readonly string[] {
    const names = this.names.get(id) ?? [];
    return this.isIn(section, id) ? names.map(shortName) : names;
  }
}

function sectionLines(section: Section, arrows: readonly Arrow[], ends: Ends): string[] {
  const isStep = ({ from, to }: Arrow): boolean =>
    section.tenant !== undefined && from !== to && ends.isIn(section, from) && ends.isIn(section, to);
  const sides = groupBy(arrows, (arrow): string => {
    if (arrow.paths[0]?.purpose === 'rule') return 'rules';
    if (isStep(arrow)) return 'steps';
    if (!ends.isIn(section, arrow.from)) return 'in';
    return ends.isIn(section, arrow.to) ? 'within' : 'out';
  });
  const arrowRows = (side: string): string[] =>
    labelled(side, arrowLines(section, sides.get(side) ?? [], ends));
  return [
    ...hanging([section.title], INNER),
    ...arrowRows('in'),
    ...boxRows(section, sides.get('steps') ?? [], ends),
    ...section.boxes.filter(({ kind }) => kind === 'nodes').flatMap(nodeRows),
    ...arrowRows('within'),
    ...arrowRows('rules'),
    ...arrowRows('out'),
    ...[...groupBy([...(section.nodeNotes ?? []), ...section.notes], ([label]) => label)].flatMap(
      ([label, same]) =>
        labelled(
          label,
          same.flatMap(([, text]) => wrap([text], ROOM)),
        ),
    ),
    ...section.allow.flatMap(({ client, domains }) => {
      const whose = client === undefined || client === section.tenant ? '' : `for ${client}: `;
      return row('allow', whose + domains.join(', '), INNER);
    }),
    ...faultRows(section),
  ];
}

/** Boxes by tier, with a chain's arrows between them. A new line names the box that it goes on from. */
function boxRows(section: Section, steps: readonly Arrow[], ends: Ends): string[] {
  const stepTo = new Map(steps.map((arrow) => [arrow.to, arrow]));
  const boxes =
    section.tenant === undefined
      ? section.boxes.toSorted((a, b) => Number(b.tier === 'public') - Number(a.tier === 'public'))
      : section.boxes.filter(
          ({ kind, members, group }) => members.length > 0 || (group === 'failed' && kind !== 'named'),
        );
  const rows: { tier: string; lines: string[] }[] = [];
  let previous: Box | undefined;
  for (const box of boxes) {
    if (box.tier !== previous?.tier) rows.push({ tier: box.tier, lines: [] });
    const lines = rows.at(-1)?.lines ?? [];
    const step = stepTo.get(box.id);
    const pieces = [...(step ? [arrowText(step)] : []), boxText(box)];
    const longer = [lines.at(-1), ...pieces].join(' ');
    const follows = lines.length > 0 && (section.tenant === undefined || step?.from === previous?.id);
    if (follows && longer.length <= ROOM) lines[lines.length - 1] = longer;
    else lines.push(...wrap([...(step ? ends.namesOf(section, step.from) : []), ...pieces], ROOM));
    previous = box;
  }
  return rows.flatMap(({ tier, lines }) => labelled(tier, lines));
}

function nodeRows({ members }: Box): string[] {
  const lines = [...groupBy(members, ({ details }) => details)].flatMap(([details, same]) =>
    wrap([...same.map((node) => `[${shortName(node.name)}${statusOf(node)}]`), details], ROOM),
  );
  return labelled('nodes', lines.length > 0 ? lines : ['none']);
}

/** Arrows that differ only in where they start share a line. */
function arrowLines(section: Section, arrows: readonly Arrow[], ends: Ends): string[] {
  const list = (names: readonly string[]): string[] =>
    names.map((name, index) => (index < names.length - 1 ? `${name},` : name));
  return [...groupBy(arrows, (arrow) => `${arrowText(arrow)} ${arrow.to}`).values()].flatMap((same) => {
    const [own, others] = partition(same, ({ from }) => ends.isIn(section, from));
    const names = (some: readonly Arrow[]): string[] =>
      some.flatMap(({ from }) => ends.namesOf(section, from));
    const sources = [...inRuns(names(own)), ...names(others)];
    const pieces = [...list(sources), arrowText(same[0]), ...list(ends.namesOf(section, same[0].to))];
    return hanging(pieces, ROOM);
  });
}

/** Names the checks behind each mark but `ok`. */
function faultRows({ boxes }: Section): string[] {
  const members = boxes.flatMap((box) => box.members);
  return (['failed', 'skipped'] as const).flatMap((status) => {
    const marked = members.filter(({ mark }) => mark?.status === status);
    const lines = [...groupBy(marked, ({ mark }) => commas(...(mark?.checks ?? [])))].flatMap(
      ([checks, same]) =>
        wrap([`${inRuns(same.map(({ name }) => shortName(name))).join(', ')}: ${checks}`], ROOM),
    );
    const groups = boxes
      .filter(({ kind, group }) => kind === 'named' && group === status)
      .flatMap(({ name }) => wrap([`${shortName(name)}: its security group`], ROOM));
    return labelled(STATUS_WORDS[status], [...lines, ...groups]);
  });
}

function hanging(pieces: readonly string[], width: number): string[] {
  return wrap(pieces, width - 2).map((line, index) => (index === 0 ? line : `  ${line}`));
}

function boxText(box: Box): string {
  const [member] = box.kind === 'nodes' ? [] : box.members;
  const text = shortName(box.name) + (member ? ` ${member.details}${statusOf(member)}` : '');
  return `[${commas(text, groupText(box))}]`;
}

function arrowText(arrow: Arrow): string {
  const line = arrow.paths.length > 0 ? '─' : '┄';
  return `${line}${arrowLabels(arrow).join('; ')}${line}>`;
}

function statusOf({ mark }: Member): string {
  return mark ? ` ${STATUS_WORDS[mark.status]}` : '';
}
