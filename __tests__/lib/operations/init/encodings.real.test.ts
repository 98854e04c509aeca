import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { planProject } from '../../../../lib/operations/init/project';
import { writeFiles } from '../../../../lib/operations/init/write';
import { scratchFolder } from '../../../support/folders';

const ROOT = join(__dirname, '../../../..');
const SECRETS = ['.hoplab/state/dev_lab.tfstate', '.hoplab/access/key', 'a.tfstate', 'pull-secret.json'];
const scratch = scratchFolder();

function folderWith(files) {
  const folder = mkdtempSync(join(scratch, 'project'));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}
const init = (folder) => writeFiles(folder, planProject(folder, ROOT).files);
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each([
  ['Latin-1', Buffer.from('caf\xe9.key', 'latin1'), ['caf\xe9.key']],
  ['UTF-16LE', utf16('caf\xe9.key\r\n.hoplab/\r\n'), []],
  ['UTF-16BE', utf16('caf\xe9.key\r\n.hoplab/\r\n').swap16(), []],
  ['ASCII with an exception', Buffer.from('pull-secret.json\n!*.json\n'), []],
])("files in %s keep their bytes, and git ignores hoplab's secrets", (_, bytes, theirs) => {
  const folder = folderWith({ '.gitignore': bytes, '.npmrc': bytes });
  init(folder);
  for (const name of ['.gitignore', '.npmrc'])
    expect(readFileSync(join(folder, name)).subarray(0, bytes.length)).toEqual(bytes);

  const paths = [...theirs, ...SECRETS].map((path) => `${path}\0`).join('');
  const git = (args, input) => execFileSync('git', args, { cwd: folder, input }).toString('latin1');
  git(['init', '-q']);
  expect(git(['check-ignore', '-z', '--stdin'], Buffer.from(paths, 'latin1'))).toBe(paths);
});

test('a package.json that is not UTF-8 is refused, and nothing is written', () => {
  const folder = folderWith({ 'package.json': Buffer.from('{"author": "Ren\xe9"}', 'latin1') });
  expect(() => init(folder)).toThrow(/Cannot read .*package\.json.*utf-8/);
  expect(readdirSync(folder)).toEqual(['package.json']);
});

test('a package.json keeps its byte order mark, line ends and indentation', () => {
  const start = '\uFEFF{\r\n\t"author": "René"';
  const folder = folderWith({ 'package.json': `${start}\r\n}\r\n` });
  init(folder);
  expect(readFileSync(join(folder, 'package.json'), 'utf8')).toContain(`${start},\r\n\t"dependencies"`);
});
