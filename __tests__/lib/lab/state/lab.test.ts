import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { labFromState, readLab } from '../../../../lib/lab/state/lab';
import { statePath } from '../../../../lib/model/stored/state-place';
import { scratchFolder } from '../../../support/folders';

const folder = scratchFolder();
const home = process.cwd();
beforeAll(() => process.chdir(folder));
afterAll(() => process.chdir(home));

test('a lab with no state is named as not deployed', async () => {
  await expect(readLab('dev')).rejects.toThrow(/"dev" is not deployed[^]*hoplab deploy dev/);
});

test('damaged state is reported without quoting it', async () => {
  mkdirSync(dirname(statePath('torn_lab')), { recursive: true });
  writeFileSync(statePath('torn_lab'), '{"key": SECRET}');
  await expect(readLab('torn')).rejects.toThrow(/^(?![^]*SECRET).*not valid JSON/);
});

test("a later release's manifest is refused, not misread", () => {
  const instances = [{ attributes: { input: { value: { json: '{"version":2}' } } } }];
  expect(() =>
    labFromState({ resources: [{ type: 'terraform_data', name: 'manifest', instances }] }),
  ).toThrow(/Upgrade hoplab/);
});
