import { existsSync, readFileSync } from 'node:fs';
import { makePrivateFolder, privatePath, writePrivateFile } from '../../../../lib/base/private-files';
import { useStatePlace } from '../../../../lib/lab/state/place';
import { destroyNotePath } from '../../../../lib/lab/state/secret-files';
import { statePath } from '../../../../lib/model/stored/state-place';
import { noteDestroy } from '../../../../lib/operations/forget';
import { scratchFolder } from '../../../support/folders';

// A stand-in for STS. The transform does not hoist it, so the code under test is loaded afterwards.
jest.mock('../../../../lib/clients/aws/identity', () => ({
  signIn: async () => ({ account: '123456789012' }),
}));
const { checkState } = jest.requireActual('../../../../lib/operations/preflight/check-state');

process.env.HOPLAB_HOME = scratchFolder();
useStatePlace('local');
makePrivateFolder(privatePath('state'));
const check = (lab) => checkState({ lab, part: 'lab', region: 'us-east-1', tenants: [] });
afterEach(() => delete process.env.TF_ENCRYPTION);

test('refuses a TF_ENCRYPTION that would encrypt the state, and takes one for plans alone', async () => {
  process.env.TF_ENCRYPTION = 'state { method = method.aes_gcm.main }';
  await expect(check('dev')).rejects.toThrow('TF_ENCRYPTION would encrypt the state');
  process.env.TF_ENCRYPTION = 'plan { method = method.aes_gcm.main }';
  expect((await check('dev')).account).toBe('123456789012');
});

test('a plan forgets the destroy that an earlier run began', async () => {
  noteDestroy({ lab: 'again', part: 'lab' });
  await check('again');
  expect(existsSync(destroyNotePath('again'))).toBe(false);
});

test("the next deploy of an expired lab does not inherit the old lab's backup", async () => {
  const resources = [{ type: 'aws_vpc', name: 'lab', instances: [{ attributes: {} }] }];
  for (const suffix of ['expired-1', 'backup'])
    writePrivateFile(
      `${statePath('old_lab')}.${suffix}`,
      JSON.stringify({ version: 4, lineage: 'a', resources }),
    );
  await check('old');
  expect(readFileSync(`${statePath('old_lab')}.backup`, 'utf8')).toBe('');
});
