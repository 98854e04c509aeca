import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/folders';
import { copyCheckout, pack, run } from '../support/package';
import { MINUTES, ROOT, succeeds } from '../support/project';

// The tests of this file are the life of one project, in order. They need a registry, and no sandbox.
jest.setTimeout(15 * MINUTES);

const scratch = scratchFolder();
const project = join(scratch, 'my labs');
const inProject = async (...command) => succeeds(await run(project, command, { CHECKPOINT_DISABLE: '1' }));
const install = (...specs) => inProject('npm', 'install', '--prefer-offline', '--no-audit', ...specs);
// With --no, npx runs what is installed or nothing.
const npx = (...command) => inProject('npx', '--no', '--', ...command);
const json = (...path) => JSON.parse(readFileSync(join(project, ...path), 'utf8'));
const writerOf = (stack) => json('cdktf.out', 'stacks', stack, 'cdk.tf.json')['//'].metadata.version;

test('hoplab installs from its tarball with CDKTF, and without cdktf-cli', async () => {
  const tarball = await pack(copyCheckout(join(scratch, 'checkout')));
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await install(tarball);
  expect(json('node_modules/cdktf/package.json')).toMatchObject({ name: 'cdktf', version: '0.21.0' });
  expect(existsSync(join(project, 'node_modules/cdktf-cli'))).toBe(false);
});

test('the alias installs as the only core, beside all five providers', async () => {
  await npx('hoplab', 'init');
  await inProject('npm', 'pkg', 'set', 'dependencies.cdktf=npm:cdktn@0.24.0', 'overrides.cdktf=$cdktf');
  await install();
  // This fails if a package's range is not met.
  await inProject('npm', 'ls', 'cdktf', 'constructs');
  const installed = Object.keys(json('node_modules/.package-lock.json').packages);
  expect(installed.filter((path) => /node_modules\/cdkt[fn]$/.test(path))).toEqual(['node_modules/cdktf']);
  expect(json('node_modules/cdktf/package.json')).toMatchObject({ name: 'cdktn', version: '0.24.0' });
  const providers = ['aws', 'external', 'kubernetes', 'random', 'tls'];
  expect(installed).toEqual(
    expect.arrayContaining(providers.map((name) => `node_modules/@cdktf/provider-${name}`)),
  );
});

test("the project type-checks, with the example of a lab in one's own stack", async () => {
  copyFileSync(join(ROOT, 'examples', 'own-stack.ts'), join(project, 'own-stack.ts'));
  expect((await npx('tsc', '--listFiles')).stdout).toContain('my labs/own-stack.ts');
});

test('that example synthesizes with one copy of the core', async () => {
  const probe = join(ROOT, '__tests__/support/loaded-cores.js');
  const { stdout } = await inProject('node', '--require', probe, '--require', 'tsx/cjs', 'own-stack.ts');
  expect(JSON.parse(stdout)).toEqual([realpathSync(join(project, 'node_modules/cdktf'))]);
  expect(writerOf('platform')).toBe('0.24.0');
});

test('the cdktf-cli that init added synthesizes the project', async () => {
  await npx('cdktf', 'synth');
  expect(['dev_lab', 'dev_cluster'].map(writerOf)).toEqual(['0.24.0', '0.24.0']);
});
