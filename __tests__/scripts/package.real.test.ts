import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../support/folders';
import { checkoutFiles, copyCheckout, pack, run, unpack } from '../support/package';
import { MINUTES, ROOT, succeeds } from '../support/project';

jest.setTimeout(5 * MINUTES);
const scratch = scratchFolder();
const [copy, project] = [join(scratch, 'a checkout'), join(scratch, 'my project')];
const read = (...path) => readFileSync(join(...path), 'utf8');
const filesIn = (folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' });
let installed;
const hoplab = (...args) => run(project, ['node', join(installed, 'scripts', 'hoplab.js'), ...args]);

beforeAll(async () => {
  const tarball = await pack(copyCheckout(copy));
  installed = unpack(tarball, project);
  writeFileSync(
    join(project, 'package.json'),
    JSON.stringify({ dependencies: { hoplab: `file:${tarball}` } }),
  );
  succeeds(await hoplab('init'));
});

/** Files beside the code that the package lacks, or has with other bytes or another mode. */
function lostAssets() {
  const describe = (path) =>
    existsSync(path) && `${statSync(path).mode & 0o100} ${readFileSync(path, 'hex')}`;
  return checkoutFiles()
    .filter((path) => /^(?!__tests__|bench|docs|environments|examples|scripts|\.).*\/.*(?<!\.ts)$/.test(path))
    .filter((path) => describe(join(copy, path)) !== describe(join(installed, 'dist', path)));
}

test('every asset is shipped with its mode, and one that is not is noticed', () => {
  expect(lostAssets()).toEqual([]);
  const [script, program] = ['lib/lab/access/jump.sh', 'sandbox/coreos/podman'];
  renameSync(join(installed, 'dist', script), join(scratch, 'aside'));
  chmodSync(join(installed, 'dist', program), 0o644);
  expect(lostAssets()).toEqual([script, program]);
  renameSync(join(scratch, 'aside'), join(installed, 'dist', script));
});

test('every path that the compiled code builds from its own folder exists', () => {
  const dist = join(installed, 'dist');
  const paths = filesIn(dist)
    .filter((file) => file.endsWith('.js'))
    .flatMap((file) =>
      [...read(dist, file).matchAll(/\(__dirname, ("[^"]+"(?:, "[^"]+")*)/g)].map(([, parts]) =>
        join(dirname(file), ...JSON.parse(`[${parts}]`)),
      ),
    );
  expect(paths).toEqual(expect.arrayContaining(['sandbox/daemon/main.js', 'scripts/hoplab.js']));
  expect(paths.filter((path) => !existsSync(join(dist, path)))).toEqual([]);
});

test('the code needs no package that is for development only, and no test or TypeScript source is shipped', () => {
  const { dependencies, peerDependencies } = JSON.parse(read(installed, 'package.json'));
  const files = filesIn(installed);
  const needed = files
    .filter((file) => /^dist.*\.js$/.test(file))
    .flatMap((file) =>
      [...read(installed, file).matchAll(/\brequire\("(?!\.|node:)((?:@[^/]+\/)?[^/"]+)/g)].map(
        ([, name]) => name,
      ),
    );
  expect(needed).toContain('cdktf');
  expect(needed.filter((name) => !(name in { ...dependencies, ...peerDependencies }))).toEqual([]);
  expect(Object.keys(dependencies).filter((name) => /cdktf|^constructs$/.test(name))).toEqual([]);
  expect(files.filter((file) => /__tests__|(?<!\.d)\.ts$/.test(file))).toEqual([]);
});

test('every construct is exported with its props', () => {
  const names = filesIn(join(copy, 'constructs')).flatMap(
    (file) =>
      read(copy, 'constructs', file).match(/(?<=^export class )\w+|(?<=^export interface )\w+Props/gm) ?? [],
  );
  const exported = read(installed, 'dist', 'index.d.ts').match(/\w+/g);
  expect(names).toContain('PrivateVpcProps');
  expect(names.filter((name) => !exported.includes(name))).toEqual([]);
});

test('the new project passes check, its schema line leads to the schema, and a second init is refused', async () => {
  succeeds(await hoplab('check', 'dev'));
  const [, schema] = /\$schema=(.*)/.exec(read(project, 'environments', 'dev.yaml'));
  expect(JSON.parse(read(project, 'environments', schema)).properties).toHaveProperty('tenants');
  expect(await hoplab('init')).toMatchObject({
    status: 2,
    output: expect.stringContaining('Nothing was written'),
  });
});

test("the manual's app, which adds to a lab's VPC, compiles strictly and synthesizes", async () => {
  const [, app] = /```ts\n([^]*?)```/.exec(read(installed, 'docs', 'package.md'));
  writeFileSync(join(project, 'main.ts'), app);
  writeFileSync(join(project, 'wrong.ts'), app.replace('network.vpc.id', 'network.vpc'));
  const { stdout } = await run(project, ['node', join(ROOT, 'node_modules/typescript/bin/tsc')]);
  expect(stdout.match(/^\S.*/gm)).toEqual([
    expect.stringMatching(/^wrong.ts.*'Vpc' is not assignable to type 'string'/),
  ]);

  succeeds(await run(project, JSON.parse(read(project, 'cdktf.json')).app.split(' ')));
  const folder = join(project, 'cdktf.out', 'stacks', 'dev_lab');
  const stack = read(folder, 'cdk.tf.json');
  const { resource } = JSON.parse(stack);
  expect(resource.aws_security_group.database.vpc_id).toBe(
    `\${aws_vpc.${Object.keys(resource.aws_vpc)[0]}.id}`,
  );
  const [hook] = /[^"]*hoplab\.js/.exec(stack);
  expect(succeeds(await run(folder, ['node', hook, 'hook', '--help'])).stdout).toContain(
    'Usage: hoplab hook',
  );
});

test('a fault in a file ends synthesis with its place and no stack trace', async () => {
  writeFileSync(join(project, 'environments', 'bad.yaml'), 'regoin: us-east-1\n');
  const { status, output } = await run(project, ['node', '--require', 'tsx/cjs', 'main.ts']);
  expect({ status, output }).toEqual({ status: 2, output: expect.stringContaining('bad.yaml:1') });
  expect(output).not.toMatch(/^\s+at /m);
});

test('a checkout never runs its build, and makes none when its own packages are installed', async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  const stale = join(copy, 'dist', 'scripts', 'cli.js');
  mkdirSync(dirname(stale), { recursive: true });
  writeFileSync(stale, 'throw "stale"');
  succeeds(
    await run(copy, ['node', 'scripts/prepare.js'], { npm_command: 'ci', npm_config_local_prefix: copy }),
  );
  expect(read(stale)).toBe('throw "stale"');
  succeeds(await run(copy, ['node', 'scripts/hoplab.js', 'init', '--help']));
});
