/** The user's own ansible.cfg. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';

export interface AnsibleConfig {
  /** Where Ansible must run to read it. */
  readonly folder: string;
  readonly file?: string;
  /** The value of a key, in whichever section. */
  readonly setting: (key: string) => string | undefined;
}

/** The nearest one from the playbook's folder up to the project's. */
export function configFor(playbook: string): AnsibleConfig {
  const start = dirname(resolve(playbook));
  for (let folder = start; ; folder = dirname(folder)) {
    const file = join(folder, 'ansible.cfg');
    if (existsSync(file)) {
      const text = readFileSync(file, 'utf8');
      return {
        folder,
        file,
        setting: (key) => new RegExp(`^${key}\\s*[=:](.*)`, 'm').exec(text)?.[1]?.trim(),
      };
    }
    if (/^(\.\.|$)/.test(relative('.', folder))) return { folder: start, setting: () => undefined };
  }
}
