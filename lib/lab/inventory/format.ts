import { mapValues } from 'es-toolkit';
import { Scalar, stringify } from 'yaml';
import { isObject } from '../../base/records';
import type { Inventory } from '../../model/stored/inventory';
import { UNSAFE_KEY } from './jinja';

/** As a file for `ansible -i`. */
export function inventoryYaml({ hosts, groups }: Inventory): string {
  const children = mapValues(groups, (group) => ({
    hosts: Object.fromEntries(group.hosts.map((name) => [name, {}])),
    vars: group.vars,
  }));
  // Ansible reads YAML 1.1, in which more words need quotes.
  return stringify({ all: { hosts, children } }, withUnsafeTag, {
    version: '1.1',
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });
}

function withUnsafeTag(_key: unknown, value: unknown): unknown {
  if (!isObject(value) || !(UNSAFE_KEY in value)) return value;
  return Object.assign(new Scalar(value[UNSAFE_KEY]), { tag: '!unsafe', type: Scalar.QUOTE_DOUBLE });
}
