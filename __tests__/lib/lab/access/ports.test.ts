import { tenantPorts } from '../../../../lib/lab/access/ports';
import { tenantInventory } from '../../../../lib/lab/inventory/tenant';
import { planOf } from '../../../support/plans';

test("labs' tunnels keep apart, on ports that saved inventories rely on", () => {
  const portsOf = (lab) => [1, 50].map((slot) => tenantPorts({ lab }, { slot }));
  expect(portsOf('dev')).toEqual([
    { socks: 28701, kdc: 28751 },
    { socks: 28750, kdc: 28800 },
  ]);
  expect(new Set(['dev', 'test', 'prod'].flatMap(portsOf).flatMap(Object.values)).size).toBe(12);
});

test("two tenants' Windows nodes with one address differ in ansible_host, by which a loop keeps its connection", () => {
  const nodes = { win: { os: 'windows', address: '192.168.1.20' } };
  const plan = planOf({ tenants: { a: { slot: 1, nodes }, b: { slot: 2, nodes } } });
  expect(
    ['a', 'b'].map((tenant) => tenantInventory(plan, tenant, 1234).hosts[`win.${tenant}`]),
  ).toMatchObject([
    { ansible_host: 'win.a.dev.lab.internal', ansible_winrm_host: '192.168.1.20' },
    { ansible_host: 'win.b.dev.lab.internal', ansible_winrm_host: '192.168.1.20' },
  ]);
});
