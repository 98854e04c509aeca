import { join } from 'node:path';
import {
  environmentFiles,
  loadEnvironment,
  loadEnvironments,
  parseEnvironment,
} from '../../../lib/environment';
import { MINIMAL, useFolder } from './helpers';

const write = useFolder();

test('lists .yaml and .yml files, but no hidden ones', () => {
  const folder = write({ 'b.yml': '', 'a.yaml': '', '._a.yaml': '', 'notes.md': '' });
  expect(environmentFiles()).toEqual([
    { name: 'a', file: join(folder, 'a.yaml') },
    { name: 'b', file: join(folder, 'b.yml') },
  ]);
});

test('refuses an empty or missing folder', () => {
  expect(environmentFiles).toThrow('There is no .yaml or .yml file');
  process.env.HOPLAB_ENVIRONMENTS += '/missing';
  expect(environmentFiles).toThrow('Cannot read the folder');
});

test('refuses two files for one lab, without blocking another lab', () => {
  write({ 'a.yml': MINIMAL, 'a.yaml': MINIMAL, 'b.yaml': MINIMAL });
  expect(environmentFiles).toThrow('both describe "a"');
  expect(() => loadEnvironment('a')).toThrow('both describe "a"');
  expect(loadEnvironment('b').name).toBe('b');
});

test('suggests a name, or lists them', () => {
  write({ 'dev.yaml': MINIMAL, 'staging.yaml': MINIMAL });
  expect(() => loadEnvironment('stagin')).toThrow('Did you mean "staging"?');
  expect(() => loadEnvironment('qa')).toThrow('dev, staging');
});

test('reports all files at once, unless HOPLAB_ENV picks one', () => {
  write({ 'a.yaml': `${MINIMAL}zones: 9`, 'b.yaml': MINIMAL, 'c.yaml': '[' });
  expect(loadEnvironments).toThrow(/a\.yaml:3:8: zones.*c\.yaml:1:/s);
  process.env.HOPLAB_ENV = 'b';
  expect(loadEnvironments().map(({ name }) => name)).toEqual(['b']);
});

test.each([
  ['CRLF and a byte order mark', Buffer.from(`\uFEFF${MINIMAL.replaceAll('\n', '\r\n')}`)],
  ['UTF-16 LE', Buffer.from(`\uFEFF${MINIMAL}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\uFEFF${MINIMAL}`, 'utf16le').swap16()],
])('reads %s', (_case, bytes) => {
  write({ 'a.yaml': bytes });
  expect(loadEnvironment('a')).toEqual(parseEnvironment('a', MINIMAL));
});

test('refuses text in another encoding rather than garble it', () => {
  write({ 'a.yaml': Buffer.from(`${MINIMAL}cluster: { context: café }`, 'latin1') });
  expect(loadEnvironments).toThrow('Save the file as UTF-8');
});

test('takes a file in which only a comment is in another encoding', () => {
  write({ 'a.yaml': Buffer.from(`# café\n${MINIMAL}`, 'latin1') });
  expect(loadEnvironments()).toMatchObject([{ name: 'a' }]);
});

test('refuses a huge file', () => {
  write({ 'a.yaml': '#'.repeat(2 ** 20 + 1) });
  expect(loadEnvironments).toThrow('at most 1 MB');
});
