import fs from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../../../lib/base/private-files';
import { scratchFolder } from '../../support/folders';

const folder = scratchFolder();
afterEach(() => jest.restoreAllMocks());

test('two writers with one process id, as in two containers, both succeed', () => {
  const file = join(folder, 'shared', 'key');
  const rename = fs.renameSync;
  jest.spyOn(fs, 'renameSync').mockImplementationOnce((from, to) => {
    writePrivateFile(file, 'quick');
    expect(fs.readFileSync(file, 'utf8')).toBe('quick');
    rename(from, to);
  });
  writePrivateFile(file, 'slow');
  expect(fs.renameSync).toHaveBeenCalledTimes(2);
  expect(fs.readFileSync(file, 'utf8')).toBe('slow');
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});

test('a write that fails leaves no copy of the secret', () => {
  const parent = join(folder, 'blocked');
  fs.mkdirSync(join(parent, 'key'), { recursive: true });
  expect(() => writePrivateFile(join(parent, 'key'), 'secret')).toThrow('EISDIR');
  expect(fs.readdirSync(parent).sort()).toEqual(['.gitignore', 'key']);
});
