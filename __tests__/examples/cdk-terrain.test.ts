import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { scratchFolder } from '../support/folders';
import { run } from '../support/package';
import { MINUTES, ROOT, succeeds } from '../support/project';

const scratch = scratchFolder();
const folderOf = (core) => realpathSync(join(ROOT, 'node_modules', core));
const versionOf = (core) => JSON.parse(readFileSync(join(folderOf(core), 'package.json'), 'utf8')).version;

// As under an npm alias, hoplab and the providers get the core when they ask for cdktf. One process runs both apps,
// because loading is most of the work.
const SCRIPT = `
  const Module = require('node:module');
  const [core, out] = process.argv.slice(1);
  const resolve = Module._resolveFilename;
  Module._resolveFilename = (name, ...rest) => resolve.call(Module, name.replace(/^cdktf(?=$|\\/)/, core), ...rest);
  require('tsx/cjs');
  process.env.CDKTF_OUTDIR = out;
  require('./main.ts');
  require('./examples/own-stack.ts');`;

async function synthesizeUnder(core) {
  const out = join(scratch, core);
  const command = ['node', '--require', './__tests__/support/loaded-cores.js', '-e', SCRIPT, core, out];
  const env = { HOPLAB_HOME: join(scratch, 'home'), HOPLAB_ENV: '', HOPLAB_ENVIRONMENTS: '' };
  const { stdout } = succeeds(await run(ROOT, command, env));
  const stacks = readdirSync(join(out, 'stacks')).map((name) => [
    name,
    readFileSync(join(out, 'stacks', name, 'cdk.tf.json'), 'utf8'),
  ]);
  return { loaded: JSON.parse(stdout), stacks: Object.fromEntries(stacks) };
}

const STACKS = [
  'platform',
  ...readdirSync(join(ROOT, 'environments'))
    .filter((file) => file.endsWith('.yaml'))
    .flatMap((file) => ['lab', 'cluster'].map((part) => `${basename(file, '.yaml')}_${part}`)),
];
const under = {};

beforeAll(async () => {
  for (const core of ['cdktf', 'cdktn']) under[core] = await synthesizeUnder(core);
}, 3 * MINUTES);

test.each(['cdktf', 'cdktn'])('the run under %s loads no other core, and writes every stack', (core) => {
  expect(under[core].loaded).toEqual([folderOf(core)]);
  expect(Object.keys(under[core].stacks).sort()).toEqual(STACKS.toSorted());
});

test.each(STACKS)('%s differs only in the version in its metadata', (name) => {
  const [original, fork] = ['cdktf', 'cdktn'].map((core) => {
    const stack = JSON.parse(under[core].stacks[name]);
    expect(stack['//'].metadata.version).toBe(versionOf(core));
    delete stack['//'].metadata.version;
    return stack;
  });
  expect(fork).toEqual(original);
});
