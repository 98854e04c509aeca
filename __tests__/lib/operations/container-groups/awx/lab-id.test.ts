import { Awx } from '../../../../../lib/clients/awx/api';
import { removeTenant } from '../../../../../lib/operations/container-groups/awx/remove';
import { syncTenant } from '../../../../../lib/operations/container-groups/awx/sync';
import { awxTenant } from '../../../../../lib/operations/container-groups/awx/tenant';
import { AWX_TOKEN } from '../../../../../sandbox/logins';
import { pem, startLocalAwx } from '../../../../sandbox/awx/support';
import { labOf, SERVERS } from '../../../../support/plans';

let local;
beforeAll(async () => (local = await startLocalAwx()));
afterAll(() => local.server.close());

function tenantOf(id) {
  const lab = labOf({ awx: SERVERS.awx });
  lab.manifest.plan = { ...lab.manifest.plan, id };
  lab.secrets.privateKeys['machine/org1'] = pem('AAAA');
  return awxTenant(lab, 'org1', {
    url: 'https://cluster.example.com',
    token: 'token',
    ca: pem('AAAA', 'CERTIFICATE'),
  });
}

test('an upgrade takes over the objects that 0.1.0 marked, and then another lab of the same name leaves them', async () => {
  Object.assign(process.env, { TEST_TOKEN: AWX_TOKEN, TEST_CA: local.ca });
  const awx = await Awx.open({
    url: local.url,
    token: { variable: 'TEST_TOKEN' },
    ca: { variable: 'TEST_CA' },
  });
  const [released, upgraded, other] = [undefined, '0123456789ab', 'ffffffffffff'].map(tenantOf);
  const log = () => {};
  await syncTenant(awx, released, log);
  const inventory = await local.idOf('inventories', 'dev--org1');
  await syncTenant(awx, upgraded, log);

  await expect(syncTenant(awx, other, log)).rejects.toThrow('AWX has objects that this lab did not make');
  await removeTenant(awx, other, log);
  expect(await local.idOf('inventories', 'dev--org1')).toBe(inventory);
  await removeTenant(awx, upgraded, log);
  expect(await local.names('inventories/')).not.toContain('dev--org1');
});
