import type { Value } from '../../base/records';

export type Variables = Readonly<Record<string, Value>>;

/** An Ansible inventory with one level of groups. */
export interface Inventory {
  readonly hosts: Readonly<Record<string, Variables>>;
  readonly groups: Readonly<Record<string, { readonly hosts: readonly string[]; readonly vars: Variables }>>;
}
