import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../../../lib/base/errors';
import { parseEnvironment } from '../../../../lib/environment';
import { planProject } from '../../../../lib/operations/init/project';
import { writeFiles } from '../../../../lib/operations/init/write';
import { scratchFolder } from '../../../support/folders';
import { ROOT } from '../../../support/project';

const scratch = scratchFolder();
const COMMIT = 'a'.repeat(40);

function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, 'my labs '));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return folder;
}

/** A hoplab as npm leaves it when asked for `spec`. */
function installed(spec, resolved = undefined) {
  const owner = folderWith({
    'package.json': { dependencies: { hoplab: spec } },
    'hoplab.tgz': '',
    'node_modules/.package-lock.json': { packages: { 'node_modules/hoplab': { resolved } } },
    'node_modules/hoplab/package.json': readFileSync(join(ROOT, 'package.json'), 'utf8'),
  });
  return join(owner, 'node_modules', 'hoplab');
}

test('the lab is valid, and open to nobody but a run', () => {
  const { files } = planProject(folderWith(), ROOT);
  expect(parseEnvironment('dev', files['environments/dev.yaml'])).toMatchObject({
    admitRunner: true,
    allowFrom: [],
  });
});

test('a checkout is depended on as a folder, which npm is told to copy', () => {
  const folder = folderWith();
  const { spec, files } = planProject(folder, ROOT);
  expect(resolve(folder, spec.replace('file:', ''))).toBe(ROOT);
  expect(JSON.parse(files['package.json']).dependencies.hoplab).toBe(spec);
  expect(String(files['.npmrc'])).toBe('install-links=true\n');
});

test('the project has cdktf-cli for `npx cdktf`, unless it has one already', () => {
  const written = (files) =>
    JSON.parse(planProject(folderWith(files), installed('file:hoplab.tgz')).files['package.json']);
  expect(written({}).devDependencies['cdktf-cli']).toBe('0.21.0');
  const theirs = written({ 'package.json': { dependencies: { 'cdktf-cli': '^0.21.0' } } });
  expect(theirs.dependencies['cdktf-cli']).toBe('^0.21.0');
  expect(theirs.devDependencies).not.toHaveProperty('cdktf-cli');
});

test('a tarball is found again from the new folder', () => {
  const [folder, own] = [join(folderWith(), 'deeper'), installed('file:hoplab.tgz')];
  const { spec, files } = planProject(folder, own);
  expect(resolve(folder, spec.replace('file:', ''))).toBe(resolve(own, '../../hoplab.tgz'));
  expect(files).not.toHaveProperty(['.npmrc']);
});

test.each([
  [
    'git+https://git.example.com/a.git#main',
    `git+https://git.example.com/a.git#${COMMIT}`,
    `git+https://git.example.com/a.git#${COMMIT}`,
  ],
  ['npm:@acme/hoplab@^0.1.0', 'https://npm.example.com/hoplab.tgz', 'npm:@acme/hoplab@^0.1.0'],
])('a hoplab installed as %s is asked for in the same way', (asked, resolved, spec) => {
  expect(planProject(folderWith(), installed(asked, resolved)).spec).toBe(spec);
});

test('--package overrides, and is needed when the source is unknown', () => {
  const own = installed(undefined);
  expect(() => planProject(folderWith(), own)).toThrow(/Cannot tell where .* --package/);
  expect(planProject(folderWith(), own, 'hoplab@1.2.3').spec).toBe('1.2.3');
});

test("the user's files are added to or left alone", () => {
  const theirs = {
    name: 'mine',
    type: 'module',
    devDependencies: { hoplab: 'file:a.tgz', tsx: '4.0.0' },
    allowScripts: { ssh2: false },
  };
  const folder = folderWith({
    'package.json': theirs,
    'README.md': 'mine',
    'tsconfig.json': '{}',
    '.gitignore': 'node_modules/\nlog',
  });
  const { files } = planProject(folder, ROOT);
  expect(JSON.parse(files['package.json'])).toMatchObject(theirs);
  expect(JSON.parse(files['package.json']).dependencies).toEqual({});
  expect(String(files['.gitignore'])).toMatch(/^node_modules\/\nlog\ncdktf.out\/\n.hoplab\//);
  expect(JSON.parse(files['cdktf.json']).app).toBe('node --import tsx main.ts');
  expect(Object.keys(files).filter((name) => /README|tsconfig/.test(name))).toEqual([]);
});

test.each([
  [{ 'main.ts': '', 'environments/dev.yml': '' }, undefined, /already has main.ts, environments\/dev.yml/],
  [{ environments: '' }, undefined, /environments is not a folder/],
  [{ 'package.json': '{' }, undefined, /Cannot read .*package.json/],
  [{ 'package.json': { dependencies: [] } }, undefined, /dependencies is not a JSON object/],
  [{ 'package.json': { dependencies: { hoplab: '1.0.0' } } }, '2.0.0', /already has another hoplab/],
  [{}, 'missing.tgz', /There is no .*missing.tgz/],
  [{}, 'hoplab', /does not say which/],
  [{}, 'git+https://me:secret@git.example.com/a.git', /^(?!.*secret).*holds a login/],
])('%j with --package %s is refused', (files, spec, message) => {
  const plan = () => planProject(folderWith(files), ROOT, spec);
  expect(plan).toThrow(message);
  expect(plan).toThrow(InputError);
});

test('a write that fails takes back those before it', () => {
  const folder = folderWith({ old: 'before', file: '' });
  expect(() => writeFiles(folder, { old: 'after', new: '', 'made/new': '', 'file/below': '' })).toThrow(
    /Nothing was changed/,
  );
  expect(readdirSync(folder).sort()).toEqual(['file', 'old']);
  expect(readFileSync(join(folder, 'old'), 'utf8')).toBe('before');
});
