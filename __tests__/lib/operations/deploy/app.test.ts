import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { synthesizeApp } from '../../../../lib/operations/deploy/app';
import { chooseStacks } from '../../../../lib/operations/deploy/choose-stacks';
import { scratchFolder } from '../../../support/folders';
import { yamlOf } from '../../../support/plans';
import { ROOT } from '../../../support/project';

const APP = `node --require ${require.resolve('tsx/cjs')} ${join(ROOT, 'main.ts')}`;
const scratch = scratchFolder();
const synthesize = (lab) => synthesizeApp(lab, process.env, new AbortController().signal);
const writeProject = (config) => writeFileSync('cdktf.json', JSON.stringify(config));

beforeEach(() => {
  process.chdir(mkdtempSync(join(scratch, 'project-')));
  mkdirSync('environments');
  writeFileSync('environments/dev.yaml', yamlOf());
});
afterAll(() => process.chdir(ROOT));

test("labs that are synthesized at once get cdktf's folders, and touch nothing of each other's", async () => {
  writeProject({ app: APP });
  writeFileSync('environments/broken.yaml', 'region: 3');
  await Promise.all(['dev', 'dev--pr1'].map(synthesize));
  expect(readdirSync('cdktf.out/stacks')).toEqual([
    'dev_cluster',
    'dev_lab',
    'dev_pr1_cluster',
    'dev_pr1_lab',
  ]);
  const file = 'cdktf.out/stacks/dev_pr1_lab/cdk.tf.json';
  const { ino, mtimeMs } = statSync(file);
  expect(JSON.parse(readFileSync(file, 'utf8')).terraform.backend.local.path).toBe(
    '../../../.hoplab/state/dev_pr1_lab.tfstate',
  );

  writeFileSync('cdktf.out/stacks/dev_lab/.terraform.lock.hcl', 'with checksums');
  const stacks = await synthesize('dev');
  expect(stacks.map(({ name }) => name).sort()).toEqual(['dev_cluster', 'dev_lab']);
  expect(statSync(file)).toMatchObject({ ino, mtimeMs });
  expect(readFileSync('cdktf.out/stacks/dev_lab/.terraform.lock.hcl', 'utf8')).toBe('with checksums');
  expect(readdirSync('.').filter((name) => name.startsWith('cdktf.out.'))).toEqual([]);
});

test("a fault in the file is bad input, in the app's own words", async () => {
  writeProject({ app: APP });
  writeFileSync('environments/dev.yaml', yamlOf({ regoin: 'x' }));
  await expect(synthesize('dev')).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(/dev\.yaml:\d+[^]*regoin/),
  });
  expect(existsSync('cdktf.out/stacks')).toBe(false);
});

test("the app gets cdktf.json's context and no TF_VAR_, also from a file with a byte order mark", async () => {
  const config = {
    app: 'echo "$CDKTF_CONTEXT_JSON ${TF_VAR_x-unset}"; exit 1',
    context: { flag: 'on' },
    terraformModules: ['./mine', 'a/b/aws'],
  };
  writeFileSync('cdktf.json', `\uFEFF${JSON.stringify(config)}\r\n`);
  await expect(
    synthesizeApp('dev', { ...process.env, TF_VAR_x: 'secret' }, new AbortController().signal),
  ).rejects.toThrow(
    /^{"flag":"on","cdktfRelativeModules":\["\.\/mine"\]} unset\nThe app in cdktf\.json failed/,
  );
});

test('an app that hangs can be stopped', async () => {
  writeProject({ app: 'sleep 500 | cat' });
  await expect(synthesizeApp('dev', process.env, AbortSignal.timeout(200))).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  expect(readdirSync('.').filter((name) => name.startsWith('cdktf.out.'))).toEqual([]);
});

test.each([
  [undefined, /There is no cdktf\.json .*hoplab init/],
  ['{"app": 3}', /names an "app"/],
  ['{"app": ', /cdktf\.json .* is not a JSON object/],
  ['{"app": "true"}', /wrote no stacks/],
])('a cdktf.json of %s is refused', async (text, message) => {
  if (text) writeFileSync('cdktf.json', text);
  await expect(synthesize('dev')).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(message),
  });
});

describe("a lab's stacks", () => {
  const stacksOf = (needs) => Object.entries(needs).map(([name, dependencies]) => ({ name, dependencies }));
  const chosen = (needs, action) => chooseStacks(stacksOf(needs), 'dev', action).map(({ name }) => name);
  const own = {
    dev_extra: ['dev_cluster'],
    dev_cluster: ['dev_lab'],
    dev_lab: [],
    dev_database: [],
    devel_lab: [],
  };

  test("are its own and those of 'dev_*' that build on them, in the order of their dependencies", () => {
    expect(chosen(own, 'deploy')).toEqual(['dev_lab', 'dev_cluster', 'dev_extra']);
    expect(chosen(own, 'destroy')).toEqual(['dev_extra', 'dev_cluster', 'dev_lab']);
  });

  test('are not destroyed under a stack that needs them, nor deployed without one that they need', () => {
    expect(() => chosen({ ...own, shop: ['dev_lab'] }, 'destroy')).toThrow(
      'npx cdktf destroy shop dev_extra',
    );
    expect(chosen({ ...own, shop: ['dev_lab'] }, 'deploy')).toHaveLength(3);
    expect(() => chosen({ dev_lab: ['base'], base: [] }, 'deploy')).toThrow('npx cdktf deploy base dev_lab');
    expect(() => chosen({ other: [] }, 'deploy')).toThrow('no stack of the lab dev');
  });
});
