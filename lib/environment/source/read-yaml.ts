import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Scalar,
  visit,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { plainText } from '../../base/text-file';
import type { Fault } from '../../model/settings/schema/faults';
import { EnvironmentError, formatPath, invitesSecret, type LocatedProblem, MAX_FAULTS } from '../problems';
import type { KeyPath, Position, SourceNode } from '../source-tree';
import { MAX_DEPTH, MAX_VALUES, type Parsed, TooLargeError } from './parse-yaml';
import { syntaxFaults } from './syntax-faults';
import { parseWithTabs } from './tabs';

/** Room for 500 hosts that share 16 KB of bootCommands. */
const MAX_CHARACTERS = 10_000_000;

export interface ParsedYaml {
  readonly root: SourceNode;
  /** Faults that still leave a tree to check, such as a key given twice. */
  readonly problems: readonly LocatedProblem[];
}

/** Parses YAML and expands its aliases and merge keys. Throws if that leaves nothing to check. */
export function readYaml(text: string, file: string): ParsedYaml {
  const typed = plainText(text);
  try {
    return new YamlReader(typed, parseWithTabs(typed), file).read();
  } catch (error) {
    if (!(error instanceof TooLargeError)) throw error;
    const { line, message, mend } = error;
    throw new EnvironmentError([{ file, line, column: 1, path: '', message, mend }]);
  }
}

class YamlReader {
  /** By line, how many columns were gained where tabs became spaces. */
  private readonly shifts: readonly number[];
  private readonly aliasTargets = new Map<Alias, Node | undefined>();
  private readonly problems: LocatedProblem[] = [];
  private values = 0;
  private characters = 0;

  constructor(
    typed: string,
    private readonly parsed: Parsed,
    private readonly file: string,
  ) {
    const widened = parsed.text === typed ? [] : parsed.text.split('\n');
    this.shifts = typed
      .split('\n', widened.length)
      .map((line, index) => (widened[index] ?? line).length - line.length);
  }

  read(): ParsedYaml {
    const { document } = this.parsed;
    if (document.errors.length > 0) throw new EnvironmentError(this.syntaxProblems(document.errors));
    this.findAliasTargets(document);
    return { root: this.convert(document.contents, [], 0), problems: this.problems };
  }

  private syntaxProblems(errors: readonly YAMLError[]): LocatedProblem[] {
    const problems = syntaxFaults(this.parsed.text, errors).map((fault) =>
      this.problem(this.positionAt(fault.offset), [], fault),
    );
    return problems.filter(({ line }, index) => line !== problems[index - 1]?.line);
  }

  private findAliasTargets(document: Document): void {
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node) => {
        if (isAlias(node)) this.aliasTargets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  private convert(node: unknown, path: KeyPath, depth: number): SourceNode {
    if (++this.values > MAX_VALUES || depth > MAX_DEPTH) this.giveUp(node);
    return { path, position: this.positionOf(node), value: this.valueOf(node, path, depth + 1) };
  }

  private valueOf(node: unknown, path: KeyPath, depth: number): SourceNode['value'] {
    if (isAlias(node)) return this.aliasValue(node, path, depth);
    if (isMap(node)) return this.mapValue(node, path, depth);
    if (isSeq(node)) return node.items.map((item, index) => this.convert(item, [...path, index], depth));
    return isScalar(node) ? this.scalarValue(node, path) : null;
  }

  private scalarValue(node: Scalar, path: KeyPath): string | null {
    const text = this.textOf(node);
    if (node.tag?.startsWith('!')) {
      const tag = invitesSecret(path.at(-1)) ? 'a word that starts with "!"' : `"${node.tag.slice(0, 80)}"`;
      this.report(node, path, `YAML reads ${tag} as a tag and drops it.`, 'Put the value in quotes.');
    }
    return node.type === 'PLAIN' && /^(|~|null|Null|NULL)$/.test(text) ? null : text;
  }

  private textOf(node: Scalar): string {
    const text = node.source ?? '';
    this.characters += text.length;
    if (this.characters <= MAX_CHARACTERS) return text;
    const message = `With its aliases expanded, the file has over ${MAX_CHARACTERS / 1e6} MB of text.`;
    throw new TooLargeError(this.positionOf(node).line, message);
  }

  private aliasValue(alias: Alias, path: KeyPath, depth: number): SourceNode['value'] {
    const target = this.aliasTargets.get(alias);
    if (target) return this.convert(target, path, depth).value;
    // To YAML an unquoted *.example.com is an alias, but nobody means it as one.
    if (alias.source.startsWith('.')) return `*${alias.source}`;
    const anchor = invitesSecret(path.at(-1)) ? 'of this name' : `&${alias.source.slice(0, 80)}`;
    this.report(alias, path, `No anchor ${anchor} comes before this alias.`, 'Define it, or quote the text.');
    return null;
  }

  private mapValue(map: YAMLMap, path: KeyPath, depth: number): Map<string, SourceNode> {
    const entries = new Map<string, SourceNode>();
    const merged: SourceNode[] = [];
    for (const { key, value } of map.items) {
      const name = isScalar(key) ? this.textOf(key) : undefined;
      const earlier = name === undefined ? undefined : entries.get(name)?.keyPosition;
      if (name === undefined || name === '__proto__') {
        this.report(key ?? map, path, `${name ?? 'This'} cannot be a key.`, 'Use a plain name.');
      } else if (name === '<<') {
        const sources = isSeq(value) ? value.items : [value];
        for (const source of sources) merged.push(this.convert(source, path, depth));
      } else if (earlier) {
        this.report(
          key,
          [...path, name],
          `This key is already on line ${earlier.line}.`,
          'Keep one of the two.',
        );
      } else {
        const keyPosition = this.positionOf(key);
        const hasBareKey = isScalar(key) && key.type === 'PLAIN' && !key.tag;
        entries.set(name, { ...this.convert(value, [...path, name], depth), keyPosition, hasBareKey });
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
      this.note(this.problem(position, path, fault));
    }
  }

  private giveUp(node: unknown): never {
    throw new TooLargeError(this.positionOf(node).line);
  }

  private report(node: unknown, path: KeyPath, message: string, mend: string): void {
    this.note(this.problem(this.positionOf(node), path, { message, mend }));
  }

  private note(problem: LocatedProblem): void {
    if (this.problems.push(problem) > MAX_FAULTS) throw new EnvironmentError(this.problems);
  }

  private problem(position: Position, path: KeyPath, { message, mend }: Fault): LocatedProblem {
    return { file: this.file, ...position, path: formatPath(path), message, mend };
  }

  private positionOf(node: unknown): Position {
    return this.positionAt((node as Node | null)?.range?.[0] ?? 0);
  }

  private positionAt(offset: number): Position {
    const { line, col } = this.parsed.lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col - (this.shifts[line - 1] ?? 0), 1) };
  }
}
