import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder } from '../support/folders';
import { copyCheckout, pack, run } from '../support/package';
import { tracesOf } from '../support/pipeline';
import { makeProject, MINUTES, succeeds, useSandbox } from '../support/project';

// The tests of this file are the lives of two projects, in order.
jest.setTimeout(20 * MINUTES);

const scratch = scratchFolder();
const KINDS = ['tarball', 'git'];
const folderOf = (kind) => join(scratch, `from ${kind}`);
const both = (work) => Promise.all(KINDS.map(work));
const outside = async (kind, ...command) =>
  succeeds(await run(folderOf(kind), command, { HOPLAB_INSTANCE: kind }));
// With --no, npx runs what is installed or nothing.
const NPX = ['npx', '--no', '--'];
const inSandbox = (kind, ...command) =>
  outside(kind, ...NPX, 'hoplab', 'sandbox', 'exec', '--', ...NPX, ...command);

describe('outside the sandbox, which has no way to a registry', () => {
  test('hoplab installs from a tarball and from git', async () => {
    const source = copyCheckout(join(scratch, 'the source'));
    const git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'All']])
      succeeds(await run(source, [...git, ...args]));
    const specs = { tarball: await pack(source), git: `git+${pathToFileURL(source)}` };
    await both(async (kind) => {
      mkdirSync(folderOf(kind));
      writeFileSync(join(folderOf(kind), 'package.json'), '{}');
      await outside(kind, 'npm', 'install', '--prefer-offline', specs[kind]);
      await outside(kind, ...NPX, 'hoplab', 'init');
      await outside(kind, 'npm', 'install', '--prefer-offline');
      await outside(kind, ...NPX, 'hoplab', 'check', 'dev');
    });
    rmSync(source, { recursive: true });
  });

  test.each(KINDS)('the copy from %s is compiled, and shares cdktf with the app', (kind) => {
    const has = (path) => existsSync(join(folderOf(kind), 'node_modules', 'hoplab', path));
    const paths = [
      'dist/index.d.ts',
      'lib/base/errors.ts',
      'node_modules/cdktf',
      'node_modules/constructs',
      'node_modules/@cdktf',
    ];
    expect(paths.filter(has)).toEqual(['dist/index.d.ts']);
  });
});

describe('side by side in the sandbox', () => {
  useSandbox('--no-pods');
  const observer = makeProject('observer');
  const traces = () => KINDS.map((kind) => tracesOf(observer, `dev--${kind}`));

  test('each deploys and verifies its lab', async () => {
    await both(async (kind) => {
      appendFileSync(
        join(folderOf(kind), 'environments', 'dev.yaml'),
        'puppet: { server: puppet.example.com, puppetdb: puppetdb.example.com }\n',
      );
      await inSandbox(kind, 'cdktf', 'deploy', 'dev_*', '--auto-approve');
      await inSandbox(kind, 'hoplab', 'verify', 'dev');
    });
    const { stdout } = await outside('git', ...NPX, 'hoplab', 'sandbox', 'records', '--json');
    for (const kind of KINDS) expect(stdout).toMatch(new RegExp(`web1[^"]*${kind}`));
    expect(traces()).toEqual(Array(2).fill(expect.arrayContaining([expect.stringMatching(/^vpc-/)])));
  });

  test('each destroys it, and its hooks clear Puppet', async () => {
    await both((kind) => inSandbox(kind, 'cdktf', 'destroy', 'dev_*', '--auto-approve'));
    expect(traces()).toEqual([[], []]);
  });
});

test('the installed copy can start a sandbox of its own', async () => {
  const sandbox = (...args) => outside('tarball', ...NPX, 'hoplab', 'sandbox', ...args);
  await sandbox('up', '--no-pods', '--no-puppet');
  try {
    await sandbox('sync');
    expect((await sandbox('exec', '--', 'kubectl', 'get', 'namespaces')).stdout).toContain('kube-system');
  } finally {
    await sandbox('down');
  }
});
