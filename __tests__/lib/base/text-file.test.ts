import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE, readTextFile } from '../../../lib/base/text-file';
import { scratchFolder } from '../../support/folders';

const folder = scratchFolder();
const file = join(folder, 'text');
const TEXT = 'one\ndéjà 日本\n';
const WINDOWS = `\uFEFF${TEXT.replaceAll('\n', '\r\n')}`;

test.each([
  ['CRLF and a byte order mark', WINDOWS],
  ['UTF-16 LE', Buffer.from(WINDOWS, 'utf16le')],
  ['UTF-16 BE', Buffer.from(WINDOWS, 'utf16le').swap16()],
  ['two marked files joined', TEXT.replace(/^(?=.)/gm, '\uFEFF')],
])('reads %s as the plain text', (_case, content) => {
  writeFileSync(file, content);
  expect(readTextFile(file)).toBe(TEXT);
});

test.each([
  ['UTF-16 LE with no mark', Buffer.from('one\n', 'utf16le')],
  ['UTF-16 BE with no mark', Buffer.from(TEXT, 'utf16le').swap16()],
  ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0])],
])('refuses %s, and names the encoding as the cause', (_case, content) => {
  writeFileSync(file, content);
  expect(() => readTextFile(file)).toThrow('neither UTF-8 nor UTF-16 with a byte order mark');
});

test('takes a file at the limit, and refuses one byte more', () => {
  writeFileSync(file, 'x'.repeat(MEGABYTE));
  expect(readTextFile(file)).toHaveLength(MEGABYTE);
  writeFileSync(file, 'x'.repeat(MEGABYTE + 1));
  expect(() => readTextFile(file)).toThrow('larger than 1 MB');
});

test('stops reading what never ends', () => {
  expect(() => readTextFile('/dev/zero')).toThrow('not a plain file');
  expect(() => readTextFile('/dev/zero', { pipe: true })).toThrow('larger than 1 MB');
});

test('leaves the path out of its errors', () => {
  expect(() => readTextFile(join(folder, 'secret'))).toThrow(/^ENOENT$/);
});
