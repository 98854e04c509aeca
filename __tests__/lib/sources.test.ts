import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPem } from '../../lib/sources';
import { scratchFolder } from '../support/folders';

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
