import type { Command } from 'commander';
import { configureMirror } from '../configure/mirror-host';
import { configureProxy } from '../configure/proxy';
import { configureTenant } from '../configure/tenant';
import { HoplabError, messageOf } from '../errors';
import { readLab } from '../manifest/state';
import { MIRROR } from '../plan/names';

export function addCommand(program: Command): void {
  program
    .command('configure')
    .description('push the deployed keys, accounts and squid settings again, undoing changes made by hand')
    .argument('<env>', 'the lab')
    .action(async (name: string) => {
      const lab = readLab(name);
      await configureProxy(lab, console.error);
      const failures: string[] = [];
      for (const tenant of Object.keys(lab.manifest.plan.tenants)) {
        await configureTenant(lab, tenant, console.error).catch((error) => failures.push(messageOf(error)));
      }
      if (MIRROR in lab.manifest.plan.hosts)
        await configureMirror(lab, console.error).catch((error) => failures.push(messageOf(error)));
      if (failures.length > 0) throw new HoplabError(failures.join('\n'));
    });
}
