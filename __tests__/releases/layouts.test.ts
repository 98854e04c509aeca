import { squidConfig } from '../../lib/hosts/squid/config';
import { accountCommands } from '../../lib/hosts/systems/linux/accounts';
import { writeInventory } from '../../lib/lab/inventory/workstation';
import { labFromState } from '../../lib/lab/state/lab';
import { rulesOf } from '../../lib/model/plan/rules';
import { toMermaid } from '../../lib/operations/drawing/mermaid';
import { drawingOf } from '../../lib/operations/drawing/model';
import { scratchFolder } from '../support/folders';
import { labOf } from '../support/plans';
import layouts from './0.1.0/layouts.json';

// Each has an example's settings, and the Plan that 0.1.0 made of them in a manifest with made-up ids.
const home = scratchFolder();
beforeAll(() => jest.replaceProperty(process, 'env', { ...process.env, HOPLAB_HOME: home }));

test.each(Object.entries(layouts))("0.1.0's manifest of %s opens whole", (_, { settings, manifest }) => {
  const instances = [{ attributes: { input: { value: { json: JSON.stringify(manifest) } } } }];
  const resources = [{ mode: 'managed', type: 'terraform_data', name: 'manifest', instances }];
  const today = labOf({ proxy: undefined, cluster: undefined, tenants: undefined, ...settings });
  const stored = { ...labFromState({ version: 4, resources }), secrets: today.secrets };
  expect(stored.manifest).toMatchObject(manifest);

  const { plan } = stored.manifest;
  expect(Object.keys(rulesOf(plan))).toEqual(Object.keys(manifest.groupIds));
  expect(toMermaid(drawingOf(plan))).toContain(plan.cidr);
  const uses = (lab) => ({
    inventory: writeInventory(lab).content,
    accounts: Object.values(lab.manifest.plan.hosts).map((host) => accountCommands(lab, host)),
    // 0.1.0 had no DNS firewall.
    squid:
      plan.proxy && squidConfig({ ...lab.manifest, plan: { ...lab.manifest.plan, dnsFirewall: undefined } }),
  });
  expect(uses(stored)).toEqual(uses(today));
});
