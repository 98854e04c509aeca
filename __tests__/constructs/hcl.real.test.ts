import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformOutput, TerraformStack, Testing } from 'cdktf';
import fc from 'fast-check';
import { expr, literal, local } from '../../constructs/hcl';
import { toolchainEnv } from '../../sandbox/toolchain';
import { scratchFolder } from '../support/folders';

const cwd = scratchFolder();

test('any text comes out of CDKTF and Terraform as it went in', () => {
  const piece = fc.constantFrom(
    '$',
    '%',
    '{',
    '}',
    '${',
    '%{',
    '$${',
    '"',
    '\\',
    '\n',
    '~',
    'é',
    'a',
    '$(',
    '{{',
  );
  const texts = fc.sample(
    fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join('')),
    { numRuns: 1000, seed: 1 },
  );
  const stack = new TerraformStack(Testing.app(), 'texts');
  new TerraformOutput(stack, 'result', { value: expr(local(stack, 'texts', literal(texts))) });
  writeFileSync(join(cwd, 'main.tf.json'), Testing.synth(stack));

  const terraform = (...args) =>
    execFileSync('terraform', args, { cwd, env: { ...process.env, ...toolchainEnv() } });
  terraform('apply', '-auto-approve');
  expect(JSON.parse(terraform('output', '-json', 'result'))).toEqual(texts);
});
