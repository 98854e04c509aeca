export type Variables = Readonly<Record<string, string | number | boolean | readonly string[]>>;

/** An Ansible inventory with one level of groups. */
export interface Inventory {
  readonly hosts: Readonly<Record<string, Variables>>;
  readonly groups: Readonly<Record<string, { readonly hosts: readonly string[]; readonly vars: Variables }>>;
}
