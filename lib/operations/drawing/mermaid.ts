/** Draws a lab as a Mermaid flowchart. Ids are counted, so no name can clash with another or with a keyword. */
import { uniq } from 'es-toolkit';
import { groupBy } from '../../base/lists';
import { PROXY } from '../../model/plan/names';
import { boxIds } from './areas';
import { mergeArrows } from './arrows';
import { type Fold, FOLDS } from './folds';
import { STATUSES, worstOf } from './marks';
import { boxTexts, label, title } from './mermaid-text';
import type { Area, Arrow, Box, Drawing, Status } from './types';
import { arrowLabels, resultTexts } from './words';

/** Mermaid's defaults for `maxEdges` and `maxTextSize`. */
const LIMITS = { edges: 500, characters: 50_000 };

const STYLES: Readonly<Record<Status, string>> = {
  failed: 'fill:#fdd,stroke:#c00,stroke-width:3px,color:#000',
  skipped: 'fill:#eee,stroke:#888,stroke-dasharray:4,color:#000',
  passed: 'fill:#dfd,stroke:#080,color:#000',
};

/** In as much detail as Mermaid accepts. */
export function toMermaid(drawing: Drawing): string {
  let text = '';
  for (const fold of FOLDS) {
    const chart = new Flowchart(drawing, fold);
    text = chart.text;
    if (chart.edges < LIMITS.edges && text.length < LIMITS.characters) break;
  }
  return text;
}

class Flowchart {
  readonly text: string;
  readonly edges: number;
  /** Mermaid's id for each of the drawing's. */
  private readonly ids = new Map<string, string>();
  private readonly statuses = new Set<Status>();
  private count = 0;

  constructor(
    private readonly drawing: Drawing,
    private readonly fold: Fold,
  ) {
    const areas = drawing.areas.map((area) => ({ area, ...this.area(area) }));
    const zones = (inEgressVpc?: true): string[] =>
      areas.filter(({ area }) => area.inEgressVpc === inEgressVpc).flatMap(({ lines }) => lines);
    const existing = areas.flatMap((area) => area.existing);
    const domains = this.domains();
    const nodes = [
      ...this.frame(drawing.title, zones()),
      ...zones(true),
      ...(existing.length > 0 ? this.frame('existing hosts', existing) : []),
      ...this.outsiders(),
      ...domains.nodes,
      ...this.results(),
      ...(fold.note ? [`${this.newId()}>${label([fold.note])}]`] : []),
    ];
    const edges = mergeArrows([...drawing.arrows, ...domains.arrows], this.ids).map((arrow) =>
      this.edge(arrow),
    );
    const styles = [...this.statuses].map((status) => `classDef ${status} ${STYLES[status]}`);
    this.text = ['flowchart LR', ...indented([...nodes, ...edges, ...styles])].join('\n');
    this.edges = edges.length;
  }

  private area({ title, sections }: Area): { lines: string[]; existing: string[] } {
    const placed = sections.flatMap((section) => {
      const { tenant, boxes } = section;
      const keys = tenant === undefined ? [] : this.fold.keysOf(section);
      const own = tenant === undefined || this.fold.joinsTenants ? 'private' : `private, ${section.title}`;
      return boxes.map((box, index) => ({
        box,
        key: keys[index] ?? box.id,
        frame: box.tier === 'private' ? own : box.tier,
      }));
    });
    const lines: string[] = [];
    const existing: string[] = [];
    for (const [frame, inFrame] of groupBy(placed, (each) => each.frame)) {
      const nodes = [...groupBy(inFrame, ({ key }) => key).values()].map(([first, ...rest]) =>
        this.boxes([first.box, ...rest.map(({ box }) => box)]),
      );
      const notes = sections.find(({ title }) => frame === `private, ${title}`)?.nodeNotes ?? [];
      const texts = notes.map(([word, text]) => `${word}: ${text}`);
      if (texts.length > 0) nodes.push(`${this.newId()}>${label(texts, this.fold.lines)}]`);
      if (frame === 'existing') existing.push(...nodes);
      else lines.push(...this.frame(frame, nodes));
    }
    return { lines: this.frame(title, lines.length > 0 ? lines : [`${this.newId()}["no hosts"]`]), existing };
  }

  private boxes(boxes: readonly [Box, ...Box[]]): string {
    const ofHosts = boxes.flatMap(({ members }) => members.map(({ mark }) => mark?.status));
    // A sound security group does not make what is in it sound.
    const ofGroups = boxes.map(({ group }) => (group === 'passed' ? undefined : group));
    const id = this.newId(boxes.map((box) => box.id));
    const text = label(boxTexts(boxes), this.fold.lines);
    return `${id}${boxes[0].kind === 'named' ? `{{${text}}}` : `[${text}]`}${this.classOf([...ofHosts, ...ofGroups])}`;
  }

  private outsiders(): string[] {
    const { outside, arrows } = this.drawing;
    const sources = new Set(arrows.map(({ from }) => from));
    const purposes = new Map(arrows.map(({ to, paths }) => [to, paths[0]?.purpose]));
    const keyOf = (id: string): string => {
      if (!this.fold.joinsTenants) return id;
      return sources.has(id) ? 'callers' : String(purposes.get(id));
    };
    return [...groupBy(outside, ({ id }) => keyOf(id)).values()].map((same) => {
      const names = same.flatMap((each) => each.names);
      return `${this.newId(same.map(({ id }) => id))}([${label(names, this.fold.lines)}])`;
    });
  }

  /** Squid's allowlists, with the clients that have each. */
  private domains(): { nodes: string[]; arrows: Arrow[] } {
    const all = this.drawing.areas.flatMap(({ sections }) => sections.flatMap(({ allow }) => allow));
    const texts = [...groupBy(all, ({ domains }) => domains.join(', '))].map(([domains, same]) => {
      const clients = uniq(same.map(({ client }) => client ?? 'all clients'));
      return `for ${clients.join(', ')}: ${domains}`;
    });
    if (texts.length === 0) return { nodes: [], arrows: [] };
    const to = this.newId();
    return {
      nodes: [`${to}([${label(texts, this.fold.lines)}])`],
      arrows: [{ from: boxIds.group(PROXY), to, paths: [], link: 'allows' }],
    };
  }

  private results(): string[] {
    return this.drawing.results.map((result) => {
      const texts = [result.place, ...resultTexts(result).map(([word, text]) => `${word}: ${text}`)];
      const statuses = STATUSES.filter((status) => result.checks[status].length > 0);
      return `${this.newId()}[[${label(texts, this.fold.lines)}]]${this.classOf(statuses)}`;
    });
  }

  private edge(arrow: Arrow): string {
    const line = arrow.paths.length > 0 ? '-->' : '-.->';
    return `${arrow.from} ${line}|${label(arrowLabels(arrow), this.fold.lines)}| ${arrow.to}`;
  }

  private frame(text: string, lines: readonly string[]): string[] {
    return [`subgraph ${this.newId()} [${title(text)}]`, ...indented(lines), 'end'];
  }

  private classOf(statuses: readonly (Status | undefined)[]): string {
    const status = worstOf(statuses);
    if (!status) return '';
    this.statuses.add(status);
    return `:::${status}`;
  }

  private newId(standsFor: readonly string[] = []): string {
    const id = `n${(this.count += 1)}`;
    for (const each of standsFor) this.ids.set(each, id);
    return id;
  }
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
