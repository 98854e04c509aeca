import { mapValues } from 'es-toolkit';
import { stringify } from 'yaml';
import type { Inventory } from '../../model/stored/inventory';

/** As a file for `ansible -i`. */
export function inventoryYaml({ hosts, groups }: Inventory): string {
  const children = mapValues(groups, (group) => ({
    hosts: Object.fromEntries(group.hosts.map((name) => [name, {}])),
    vars: group.vars,
  }));
  // Ansible reads YAML 1.1, in which more words need quotes.
  return stringify(
    { all: { hosts, children } },
    { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false },
  );
}
