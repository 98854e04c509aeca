import type { Command } from 'commander';
import { inRuns } from '../base/lists';
import { admitted } from '../lab/access/admission';
import { chooseHosts } from '../lab/choose-hosts';
import { openLab } from '../lab/state/lab';
import { findSettings } from '../lab/state/settings';
import { buildPlan } from '../model/plan';
import { provisionAgain, withCodeOf } from '../operations/provision';

export function addCommand(program: Command): void {
  program
    .command('provision')
    .description("run the file's playbooks and scripts again, with live output")
    .argument('<env>', 'the lab')
    .argument('[hosts]', 'nodes, groups or tenants, such as shop/web1,shop/db', 'all')
    .action(async (name: string, hosts: string) => {
      const wanted = buildPlan(findSettings(name));
      const lab = await openLab(name);
      const plan = withCodeOf(wanted, lab.manifest.plan);
      const ids = chooseHosts(plan, hosts);
      const absent = Object.keys(wanted.hosts).filter((id) => !(id in plan.hosts));
      if (absent.length > 0)
        console.error(`Warning: not deployed yet, and so left out: ${inRuns(absent).join(', ')}`);
      await admitted(lab, () =>
        provisionAgain({ ...lab, manifest: { ...lab.manifest, plan } }, ids, console.error),
      );
    });
}
