import { uniqBy } from 'es-toolkit';
import { type Document, isMap, isNode, isSeq, LineCounter, type Pair, parseDocument } from 'yaml';
import { plainText } from '../../base/text-file';
import type { Fault } from '../../model/settings/schema/faults';
import {
  EnvironmentError,
  fileError,
  type FileLocation,
  formatPath,
  type LocatedProblem,
  MAX_FAULTS,
  type SettingsSource,
} from '../problems';
import { type KeyPath, treeOf } from '../source-tree';
import { MAX_VALUES, TOO_LARGE } from './limits';
import { syntaxFaults } from './syntax-faults';
import { expandTabs } from './tabs';
import { isMerge, keyOf, vet } from './vet';

/** Parses YAML and expands its aliases and merge keys. Throws if that leaves nothing to check. */
export function readYaml(content: string, file: string): SettingsSource {
  const typed = plainText(content);
  const { text, doubtfulLine } = expandTabs(typed);
  const lineCounter = new LineCounter();
  const document = parse(text, lineCounter, file);

  const [typedLines, lines] = [typed.split('\n'), text.split('\n')];
  const placeAt = (offset = 0): FileLocation => {
    const { line, col } = lineCounter.linePos(offset);
    const gained = (lines[line - 1]?.length ?? 0) - (typedLines[line - 1]?.length ?? 0);
    return { file, line, column: Math.max(col - gained, 1) };
  };
  const problemAt = (
    offset: number | undefined,
    path: KeyPath,
    { message, mend }: Fault,
  ): LocatedProblem => ({ ...placeAt(offset), path: formatPath(path), message, mend });

  if (document.errors.length > 0) {
    const faults = syntaxFaults(text, document.errors, lineCounter.lineStarts[doubtfulLine ?? -1]);
    throw new EnvironmentError(
      uniqBy(
        faults.map((fault) => problemAt(fault.offset, [], fault)),
        ({ line }) => line,
      ),
    );
  }
  const problems: LocatedProblem[] = [];
  vet(document, lineCounter, (node, path, fault) => {
    const count = problems.push(problemAt(offsetOf(node), path, fault));
    if (fault === TOO_LARGE || count > MAX_FAULTS) throw new EnvironmentError(problems);
  });
  return {
    root: treeOf(document.toJS()),
    problems,
    placeOf: (path, inKey) => placeAt(offsetOf(nodeAt(document.contents, path, inKey))),
  };
}

function parse(text: string, lineCounter: LineCounter, file: string): Document {
  const tooLarge = (): Error => fileError(file, TOO_LARGE.message, TOO_LARGE.mend);
  // Parsing a megabyte of brackets or commas would take seconds and a gigabyte.
  if ((text.match(/[[\]{},]|[-?:]\s/g)?.length ?? 0) > 2 * MAX_VALUES) throw tooLarge();
  // Each syntax error is an Error, and their stack traces would take most of the time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    // With the failsafe schema every scalar stays text. The parser's own search for repeated keys is quadratic.
    return parseDocument(text, {
      schema: 'failsafe',
      resolveKnownTags: false,
      merge: true,
      uniqueKeys: false,
      prettyErrors: false,
      lineCounter,
    });
  } catch {
    // The parser throws only when nesting overflows the stack.
    throw tooLarge();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

const offsetOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

function nodeAt(node: unknown, [key, ...rest]: KeyPath, inKey: boolean): unknown {
  if (key === undefined) return node;
  if (isSeq(node)) return nodeAt(node.items[Number(key)], rest, inKey);
  const pair = pairIn(node, key);
  if (!pair) return node;
  return inKey && rest.length === 0 ? pair.key : nodeAt(pair.value, rest, inKey);
}

/** A merged key is found where it was typed. */
function pairIn(node: unknown, key: string | number): Pair | undefined {
  if (isSeq(node)) return node.items.map((item) => pairIn(item, key)).find(Boolean);
  const pairs = isMap(node) ? node.items : [];
  return (
    pairs.find((pair) => keyOf(pair) === key) ??
    pairs
      .filter(isMerge)
      .map(({ value }) => pairIn(value, key))
      .find(Boolean)
  );
}
