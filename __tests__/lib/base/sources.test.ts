import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPem, readSecret, readToken } from '../../../lib/base/sources';
import { scratchFolder } from '../../support/folders';

const PEM = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
const file = join(scratchFolder(), 'ca.pem');
const fromVariable = (value) =>
  (process.env.TEST_PEM = value) && readPem({ variable: 'TEST_PEM' }, 'The bundle');

test('PEM comes from a file, from a variable, or from the file that a variable names', () => {
  writeFileSync(file, `\uFEFF${PEM}`);
  expect([readPem({ file }, 'The bundle'), fromVariable(PEM), fromVariable(file)]).toEqual([PEM, PEM, PEM]);
});

test('a mangled value is not shown', () => {
  expect(() => fromVariable('MIISECRET')).toThrow(
    /^(?!.*MIISECRET)The bundle cannot be read from the variable TEST_PEM/,
  );
});

test('PEM may be indented, and saved by PowerShell', () => {
  writeFileSync(file, Buffer.from(`\uFEFF\r\n  ${PEM.replaceAll('\n', ' \r\n  ')}`, 'utf16le'));
  expect(readPem({ file }, 'The bundle')).toBe(PEM);
});

test('a password keeps its inner spaces, and a token loses those around it', () => {
  writeFileSync(file, Buffer.from('\uFEFFtwo wörds\r\n  \r\n', 'utf16le'));
  expect(readSecret({ file }, 'The password')).toBe('two wörds');
  expect(() => readToken({ file }, 'The token')).toThrow('not one word of ASCII');
  writeFileSync(file, '\tAPI-KEY \r\n');
  expect(readToken({ file }, 'The token')).toBe('API-KEY');
});

test.each([
  ['hunter2 \n', 'starts or ends with a space'],
  ['hunter2\nhunter3\n', 'more than one line'],
  [Buffer.from('hunter2é', 'latin1'), 'neither UTF-8 nor UTF-16'],
])('a password file that is in doubt is refused, and not shown: %#', (content, words) => {
  writeFileSync(file, content);
  expect(() => readSecret({ file }, 'The password')).toThrow(new RegExp(`^(?!.*hunter).*${words}`));
});
