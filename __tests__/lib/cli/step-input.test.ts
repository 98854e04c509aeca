import { gzipSync } from 'node:zlib';
import { takeStepInput } from '../../../lib/cli/step-input';
import { labOf } from '../../support/plans';

test('the input is joined from its parts in order, and left in no variable', () => {
  const parts = gzipSync(JSON.stringify(labOf()))
    .toString('base64')
    .match(/.{1,100}/g);
  const environment = {
    PATH: '/bin',
    ...Object.fromEntries(parts.map((part, i) => [`HOPLAB_INPUT_${i}`, part])),
  };
  expect(parts.length).toBeGreaterThan(10);
  expect(takeStepInput(environment)).toEqual(labOf());
  expect(environment).toEqual({ PATH: '/bin' });
});

test('a hook run by hand says what it is for', () => {
  expect(() => takeStepInput({})).toThrow(/run by Terraform/);
});
