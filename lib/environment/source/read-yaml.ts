import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Alias, Document, Node, Scalar, YAMLError, YAMLMap } from 'yaml';
import { EnvironmentError, fileError, formatPath, invitesSecret } from '../problems';
import type { Fault, LocatedProblem } from '../problems';
import type { Path, Position, SourceNode } from './source-tree';
import { syntaxFaults, TOO_DEEP } from './syntax-faults';

const MAX_VALUES = 100_000;
const MAX_DEPTH = 20;

export interface Source {
  readonly root: SourceNode;
  /** Faults that still leave a tree to check, such as a key given twice. */
  readonly problems: readonly LocatedProblem[];
}

/** Parses YAML and expands its aliases and merge keys. Throws if that leaves nothing to check. */
export function readYaml(text: string, file: string): Source {
  return new YamlReader(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), file).read();
}

class YamlReader {
  private readonly lines = new LineCounter();
  private readonly aliasTargets = new Map<Alias, Node | undefined>();
  private readonly problems: LocatedProblem[] = [];
  private values = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  read(): Source {
    const document = this.parse();
    if (document.errors.length > 0) throw new EnvironmentError(this.syntaxProblems(document.errors));
    this.findAliasTargets(document);
    return { root: this.convert(document.contents, [], 0), problems: this.problems };
  }

  private parse(): Document {
    try {
      return parseDocument(this.text, {
        schema: 'failsafe',
        lineCounter: this.lines,
        prettyErrors: false,
        uniqueKeys: false,
      });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw fileError(this.file, TOO_DEEP.message, TOO_DEEP.mend);
    }
  }

  private syntaxProblems(errors: readonly YAMLError[]): LocatedProblem[] {
    const problems = syntaxFaults(this.text, errors).map((fault) =>
      this.problem(this.positionAt(fault.offset), [], fault),
    );
    return problems.filter(({ line }, index) => line !== problems[index - 1]?.line);
  }

  private findAliasTargets(document: Document): void {
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node, ancestors) => {
        // Each level of a mapping is two ancestors: the mapping and the pair.
        if (ancestors.length > 2 * MAX_DEPTH) this.giveUp(node);
        if (isAlias(node)) this.aliasTargets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  private convert(node: unknown, path: Path, depth: number): SourceNode {
    if (++this.values > MAX_VALUES || depth > MAX_DEPTH) this.giveUp(node);
    return { path, position: this.positionOf(node), value: this.valueOf(node, path, depth + 1) };
  }

  private valueOf(node: unknown, path: Path, depth: number): SourceNode['value'] {
    if (isAlias(node)) return this.aliasValue(node, path, depth);
    if (isMap(node)) return this.mapValue(node, path, depth);
    if (isSeq(node)) return node.items.map((item, index) => this.convert(item, [...path, index], depth));
    return isScalar(node) ? this.scalarValue(node, path) : null;
  }

  private scalarValue(node: Scalar, path: Path): string | null {
    const text = node.source ?? '';
    if (node.tag?.startsWith('!')) {
      const tag = invitesSecret(path.at(-1)) ? 'a word that starts with "!"' : `"${node.tag}"`;
      this.report(node, path, `YAML reads ${tag} as a tag and drops it.`, 'Put the value in quotes.');
    }
    return node.type === 'PLAIN' && /^(|~|null|Null|NULL)$/.test(text) ? null : text;
  }

  private aliasValue(alias: Alias, path: Path, depth: number): SourceNode['value'] {
    const target = this.aliasTargets.get(alias);
    if (target) return this.convert(target, path, depth).value;
    // To YAML an unquoted *.example.com is an alias, but nobody means it as one.
    if (alias.source.startsWith('.')) return `*${alias.source}`;
    const anchor = invitesSecret(path.at(-1)) ? 'of this name' : `&${alias.source}`;
    this.report(alias, path, `No anchor ${anchor} comes before this alias.`, 'Define it, or quote the text.');
    return null;
  }

  private mapValue(map: YAMLMap, path: Path, depth: number): Map<string, SourceNode> {
    const entries = new Map<string, SourceNode>();
    const merged: SourceNode[] = [];
    for (const { key, value } of map.items) {
      const name = isScalar(key) ? key.source : undefined;
      const earlier = name === undefined ? undefined : entries.get(name)?.keyPosition;
      if (name === undefined || name === '__proto__') {
        this.report(key ?? map, path, `${name ?? 'This'} cannot be a key.`, 'Use a plain name.');
      } else if (name === '<<') {
        const sources = isSeq(value) ? value.items : [value];
        merged.push(...sources.map((source) => this.convert(source, path, depth)));
      } else if (earlier) {
        this.report(
          key,
          [...path, name],
          `This key is already on line ${earlier.line}.`,
          'Keep one of the two.',
        );
      } else {
        const keyPosition = this.positionOf(key);
        entries.set(name, { ...this.convert(value, [...path, name], depth), keyPosition });
      }
    }
    for (const source of merged) this.merge(source, entries);
    return entries;
  }

  private merge({ value, position, path }: SourceNode, entries: Map<string, SourceNode>): void {
    if (value instanceof Map) {
      for (const [name, node] of value) if (!entries.has(name)) entries.set(name, node);
    } else {
      const fault = { message: '<< merges only mappings.', mend: 'Point it at the anchor of a mapping.' };
      this.problems.push(this.problem(position, path, fault));
    }
  }

  private giveUp(node: unknown): never {
    throw new EnvironmentError([
      this.problem(this.positionOf(node), [], {
        message: `With its aliases expanded, the file has over ${MAX_VALUES} values or ${MAX_DEPTH} levels.`,
        mend: 'Remove deep nesting, and aliases that repeat themselves or each other.',
      }),
    ]);
  }

  private report(node: unknown, path: Path, message: string, mend: string): void {
    this.problems.push(this.problem(this.positionOf(node), path, { message, mend }));
  }

  private problem(position: Position, path: Path, { message, mend }: Fault): LocatedProblem {
    return { file: this.file, ...position, path: formatPath(path), message, mend };
  }

  private positionOf(node: unknown): Position {
    return this.positionAt((node as Node | null)?.range?.[0] ?? 0);
  }

  private positionAt(offset: number): Position {
    const { line, col } = this.lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  }
}
