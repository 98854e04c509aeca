import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../../../../lib/base/private-files';
import { writeSshConfig } from '../../../../lib/lab/access/ssh-config';
import { writeInventory } from '../../../../lib/lab/inventory/workstation';
import { useStatePlace } from '../../../../lib/lab/state/place';
import { statePath } from '../../../../lib/model/stored/state-place';
import { forgetHosts, forgetStack, forgetTenants, noteDestroy } from '../../../../lib/operations/forget';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { writeState } from '../../lab/access/support';

const home = scratchFolder();
process.env.HOPLAB_HOME = home;
useStatePlace('local');

const nodes = { web: {}, win: { os: 'windows' } };
// The first name is also that of a folder, and of another tenant's node.
const lab = labOf({
  tenants: { operator: { slot: 1, nodes }, stays: { slot: 2, nodes: { ...nodes, operator: {} } } },
});
const files = () =>
  Object.fromEntries(
    readdirSync(home, { recursive: true })
      .filter((file) => statSync(join(home, file)).isFile())
      .map((file) => [file, readFileSync(join(home, file), 'utf8')]),
  );
const holding = (secret) => Object.keys(files()).filter((file) => secret.test(files()[file]));
const stateWith = (...types) =>
  JSON.stringify({
    version: 4,
    resources: types.map((type) => ({
      type,
      name: 'any',
      instances: [{ attributes: { key: 'private:key' } }],
    })),
  });

beforeEach(() => {
  for (const entry of readdirSync(home)) rmSync(join(home, entry), { recursive: true });
  for (const persona of ['operator', 'tenant']) writeSshConfig(lab, persona);
  writeInventory(lab);
});

test("a removed tenant's exported secrets go, and the others' stay", () => {
  const removed = /private:(jump|machine)\/operator|adminoperator/;
  const others = /private:operator|private:(jump|machine)\/stays|adminstays/;
  const kept = holding(others).filter((file) => !holding(removed).includes(file));
  expect([holding(removed).length, kept.length].every((count) => count >= 3)).toBe(true);
  forgetTenants({ lab: 'dev', part: 'lab', tenants: ['stays'], removal: '' });
  expect(holding(removed)).toEqual([]);
  expect(holding(others)).toEqual(kept);
});

test('a deploy that removes no tenant keeps every file, and the backup', () => {
  writePrivateFile(`${statePath('dev_lab')}.backup`, stateWith('aws_vpc'));
  const before = files();
  forgetTenants({ lab: 'dev', part: 'lab', tenants: ['operator', 'stays'], removal: '' });
  expect(files()).toEqual(before);
});

test("the cluster stack's destroy leaves the files of a lab that stands, and removes those of one that is gone", async () => {
  writeState(home, lab);
  const before = files();
  writePrivateFile(`${statePath('dev_cluster')}.backup`, stateWith('kubernetes_secret_v1'));
  await forgetStack({ lab: 'dev', part: 'cluster' });
  expect(files()).toMatchObject(before);
  expect(holding(/private:key/)).toEqual([]);

  writePrivateFile(statePath('dev_lab'), stateWith());
  await forgetStack({ lab: 'dev', part: 'cluster' });
  expect(holding(/private:/)).toEqual([]);
});

test('a change of layout keeps every file, and a destroy removes them although the stored state still has the keys', async () => {
  const stack = { lab: 'dev', part: 'lab' };
  writeState(home, lab);
  writePrivateFile(`${statePath('dev_lab')}.backup`, stateWith('aws_vpc'));
  const before = files();
  await forgetStack(stack);
  expect(files()).toEqual(before);
  noteDestroy(stack);
  await forgetStack(stack);
  expect(holding(/private:/)).toEqual(['state/dev_lab.tfstate']);
});

test('a destroy removes the files if an earlier one has taken the keys', async () => {
  writePrivateFile(statePath('dev_lab'), stateWith('aws_vpc'));
  await forgetStack({ lab: 'dev', part: 'lab' });
  expect(readdirSync(join(home, 'access'))).toEqual([]);
});

test("the exported key of an existing host goes when the file no longer names it, and the others' stay", () => {
  const write = (name) => writePrivateFile(join(home, 'access/dev/tenant/stays', name), 'key');
  ['existing.stays.db', 'existing.stays.db.pub'].forEach(write);
  const before = files();
  ['existing.stays.db2', 'existing.stays.db2.pub', 'existing.stays.hop1'].forEach(write);
  forgetHosts({ lab: 'dev', hosts: ['stays/db', 'operator/db2'] });
  expect(files()).toEqual(before);
});
