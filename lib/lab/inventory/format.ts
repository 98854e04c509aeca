import { mapValues } from 'es-toolkit';
import { Document, Scalar, visit } from 'yaml';
import { isObject } from '../../base/records';
import type { Inventory } from '../../model/stored/inventory';
import { UNSAFE_KEY } from './jinja';

/** Text that the library would leave bare or in a block, where Ansible's parser takes it for something else. */
const MISREAD = /^(=|<<)$|[\t\n\u2028\u2029]/;

/** As a file for `ansible -i`. */
export function inventoryYaml({ hosts, groups }: Inventory): string {
  const children = mapValues(groups, (group) => ({
    hosts: Object.fromEntries(group.hosts.map((name) => [name, {}])),
    vars: group.vars,
  }));
  // Ansible reads YAML 1.1, in which more words need quotes, and more characters end a line.
  const document = new Document({ all: { hosts, children } }, withUnsafeTag, {
    version: '1.1',
    aliasDuplicateObjects: false,
    // That tag would print `<<` bare.
    merge: false,
    customTags: (tags) => tags.filter((each) => typeof each === 'string' || !each.tag.endsWith(':merge')),
  });
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === 'string' && MISREAD.test(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`);
}

function withUnsafeTag(_key: unknown, value: unknown): unknown {
  if (!isObject(value) || !(UNSAFE_KEY in value)) return value;
  return Object.assign(new Scalar(value[UNSAFE_KEY]), { tag: '!unsafe', type: Scalar.QUOTE_DOUBLE });
}
