/** Reports, and takes out, what is valid YAML but cannot be meant, so that the rest of the file is still checked. */
import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type LineCounter,
  type Node,
  type Pair,
  Scalar,
  type YAMLMap,
} from 'yaml';
import type { Fault } from '../../model/settings/schema/faults';
import { invitesSecret } from '../problems';
import { isVariable, type KeyPath } from '../source-tree';
import { bareValue, doubtAbout } from './bare-values';
import { sizeMeter, TOO_LARGE } from './limits';

/** What YAML 1.1 or 1.2 makes of a name with no quotes. A plain `42` is left out: it prints as it was typed. */
const OTHER_MEANINGS: readonly (readonly [RegExp, string])[] = [
  [/^(yes|on|true)$/, 'the boolean true'],
  [/^(no|off|false)$/, 'the boolean false'],
  [/^null$/, 'no value'],
  [/^(0\d+|0b[01]+|0o[0-7]+|0x[\da-f]+|\d+e-?\d+)$/, 'a number'],
  [/^\d{4}-\d\d-\d\d$/, 'a date'],
];

export const keyOf = ({ key }: Pair): string | undefined => (isScalar(key) ? key.source : undefined);
export const isMerge = ({ key }: Pair): boolean =>
  isScalar(key) && (typeof key.value === 'symbol' || (key.type === 'PLAIN' && key.value === '<<'));

/** `report` must throw for `TOO_LARGE`. */
export function vet(
  document: Document,
  lines: LineCounter,
  report: (node: unknown, path: KeyPath, fault: Fault) => void,
): void {
  const isPastLimit = sizeMeter();
  const anchors = new Map<string, Node>();
  document.contents = vetNode(document.contents, [], 0);

  function vetNode(node: unknown, path: KeyPath, depth: number): Node {
    if (isPastLimit(depth, isScalar(node) && node.source, path.at(-1))) report(node, [], TOO_LARGE);
    if (isAlias(node)) return vetNode(targetOf(node, path), path, depth);
    if (!isNode(node)) return new Scalar(null);
    takeAnchor(node);
    if (isScalar(node)) return vetScalar(node, path);
    if (isMap(node)) vetMap(node, path, depth + 1);
    if (isSeq(node)) node.items = node.items.map((item, index) => vetNode(item, [...path, index], depth + 1));
    return node;
  }

  function takeAnchor(node: Node): void {
    if (node.anchor) anchors.set(node.anchor, node);
    // An alias leads here again, perhaps after another node has taken the name.
    delete node.anchor;
  }

  /** The library searches the whole document for each alias, also to enforce `maxAliasCount`: seconds for 24 KB. */
  function targetOf(alias: Alias, path: KeyPath): Node {
    const { source, range } = alias;
    const target = anchors.get(source);
    // To YAML an unquoted *.example.com is an alias, but nobody means it as one.
    if (target ?? source.startsWith('.'))
      return target ?? Object.assign(new Scalar(''), { source: `*${source}`, range });
    const anchor = invitesSecret(path.at(-1)) ? 'of this name' : `&${source.slice(0, 80)}`;
    report(alias, path, {
      message: `No anchor ${anchor} comes before this alias.`,
      mend: 'Define it, or quote the text.',
    });
    return Object.assign(new Scalar(null), { range });
  }

  function vetScalar(scalar: Scalar, path: KeyPath): Scalar {
    const { tag, type, source = null } = scalar;
    if (tag?.startsWith('!')) {
      const word = invitesSecret(path.at(-1)) ? 'a word that starts with "!"' : `"${tag.slice(0, 80)}"`;
      report(scalar, path, {
        message: `YAML reads ${word} as a tag and drops it.`,
        mend: 'Put the value in quotes.',
      });
    }
    const isBare = type === 'PLAIN' && source !== null;
    const doubt = isBare && !tag && isVariable(path) ? doubtAbout(source) : undefined;
    if (doubt) report(scalar, path, doubt);
    const value = isBare ? bareValue(source) : source;
    // An alias may lead to one scalar from a variable and from elsewhere. `treeOf` turns these back into text.
    const keepsType = !tag && (isVariable(path) || String(value) === source);
    scalar.value = value === null || keepsType ? value : source;
    return scalar;
  }

  function vetMap(map: YAMLMap, path: KeyPath, depth: number): void {
    const own = new Map<string, Pair>();
    for (const pair of map.items) {
      const name = keyOf(pair);
      const earlier = own.get(name ?? '')?.key;
      if (isMerge(pair)) {
        pair.value = vetNode(pair.value, path, depth);
      } else if (name === undefined || name === '__proto__') {
        report(pair.key ?? map, path, {
          message: `${name ?? 'This'} cannot be a key.`,
          mend: 'Use a plain name.',
        });
      } else if (isScalar(earlier)) {
        const { line } = lines.linePos(earlier.range?.[0] ?? 0);
        report(pair.key, [...path, name], {
          message: `This key is already on line ${line}.`,
          mend: 'Keep one of the two.',
        });
      } else {
        takeAnchor(pair.key as Scalar);
        const fault = unquotedName(pair.key as Scalar, path);
        if (fault) report(pair.key, [...path, name], fault);
        pair.value = vetNode(pair.value, [...path, name], depth);
        own.set(name, pair);
      }
    }
    const merges = map.items.filter(isMerge).filter(({ key, value }) => {
      if ((isSeq(value) ? value.items : [value]).every(isMap)) return true;
      report(key, path, {
        message: '<< merges only mappings.',
        mend: 'Point it at the anchor of a mapping.',
      });
    });
    // Merged keys come last. The order of keys, such as a lab's tags, is stored in its state.
    map.items = [...own.values(), ...merges];
  }
}

/** The fault of a tenant's or node's name that other YAML tools would not read as text. */
function unquotedName({ source: name = '', type, tag }: Scalar, path: KeyPath): Fault | undefined {
  const isName = path[0] === 'tenants' && (path.length === 1 || (path.length === 3 && path[2] === 'nodes'));
  const meaning = isName && type === 'PLAIN' && !tag && OTHER_MEANINGS.find(([form]) => form.test(name))?.[1];
  if (!meaning) return undefined;
  return {
    message: `Without quotes, other YAML tools read the name ${name} as ${meaning}.`,
    mend: `Put it in quotes: "${name}".`,
  };
}
