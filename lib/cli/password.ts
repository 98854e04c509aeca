import type { Command } from 'commander';
import { InputError } from '../base/errors';
import { get } from '../base/records';
import { openLab } from '../lab/state/lab';

export function addCommand(program: Command): void {
  program
    .command('password')
    .description("print the password of a tenant's administrator on its Windows nodes")
    .argument('<env>', 'the lab')
    .argument('<tenant>', 'a tenant that has Windows nodes')
    .action(async (name: string, tenant: string) => {
      const { adminPasswords } = (await openLab(name)).secrets;
      if (!Object.hasOwn(adminPasswords, tenant)) {
        const tenants = Object.keys(adminPasswords).join(', ') || 'none';
        throw new InputError(`"${tenant}" has no Windows node in ${name}. Tenants that do: ${tenants}.`);
      }
      console.log(get(adminPasswords, tenant));
    });
}
