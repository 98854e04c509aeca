import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mendEmptiedStates, noteUnfinishedRun } from '../../../../lib/lab/state/unfinished-run';
import { scratchFolder } from '../../../support/folders';

const scratch = scratchFolder();
const WHOLE = JSON.stringify({
  version: 4,
  resources: [{ type: 'aws_vpc', name: 'lab', instances: [{ attributes: {} }] }],
});

/** Gives whether the whole lab counts as not recorded, and the state afterwards. */
function mend({ state = '', backup, wasKilled = true }) {
  process.env.HOPLAB_HOME = mkdtempSync(join(scratch, 'home-'));
  const file = join(process.env.HOPLAB_HOME, 'state', 'dev_lab.tfstate');
  mkdirSync(join(file, '..'));
  writeFileSync(file, state);
  if (backup === undefined) symlinkSync('/dev/null', `${file}.backup`);
  else writeFileSync(`${file}.backup`, backup);
  if (wasKilled) noteUnfinishedRun('dev');
  return [mendEmptiedStates('dev', () => undefined), readFileSync(file, 'utf8')];
}

test('a state that a kill left empty is restored from its backup', () => {
  expect(mend({ backup: WHOLE })).toEqual([false, WHOLE]);
});

test('any other damage is left for the user to look at', () => {
  expect(mend({ backup: WHOLE, wasKilled: false })).toEqual([false, '']);
  expect(mend({ backup: WHOLE, state: '{"vers' })).toEqual([false, '{"vers']);
});

test('the whole lab counts as not recorded only if the killed run began with nothing', () => {
  expect(mend({ backup: '' })).toEqual([true, '']);
  expect(mend({ backup: undefined })).toEqual([false, '']);
  expect(mend({ backup: '{"vers' })).toEqual([false, '']);
  expect(mend({ backup: '', state: WHOLE })).toEqual([false, WHOLE]);
});
