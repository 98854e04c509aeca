import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const ROOT = join(__dirname, '../..');
const COMMAND = ['--require', require.resolve('tsx/cjs'), join(ROOT, 'scripts/check-layers.ts')];

const checkIn = (cwd) => spawnSync(process.execPath, COMMAND, { cwd, encoding: 'utf8' });

function check(files) {
  const folder = mkdtempSync(join(tmpdir(), 'layers-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const result = checkIn(folder);
  rmSync(folder, { recursive: true });
  return result;
}

test('the checkout keeps to its layers, and npm run lint checks that', () => {
  expect(checkIn(ROOT)).toMatchObject({ status: 0, stderr: '' });
  expect(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).scripts.lint).toContain('check-layers');
});

test.each([
  "import { a } from '../lab/state';",
  "import type { A } from '../lab/state';",
  "export * from '../lab/state';",
  "void import('../lab/state');",
  "require('../lab/state');",
  "type A = typeof import('../lab/state');",
])('an upward import fails: %s', (line) => {
  expect(check({ 'lib/model/plan.ts': line, 'lib/lab/state/index.ts': '' })).toMatchObject({
    status: 1,
    stderr: 'lib/model/plan.ts may not import lib/lab/state/index.ts. Move what it needs to a lower layer.\n',
  });
});

test('constructs import only base, model and hosts, and lib imports no construct', () => {
  const { status, stderr } = check({
    'constructs/vpc.ts': "import '../lib/hosts/squid'; import '../lib/clients/ssh';",
    'lib/cli/check.ts': "import '../../constructs/vpc';",
  });
  expect(status).toBe(1);
  expect(stderr.match(/\S+ may not import \S+/g)).toEqual([
    'constructs/vpc.ts may not import lib/clients/ssh.ts.',
    'lib/cli/check.ts may not import constructs/vpc.ts.',
  ]);
});

test('sibling folders may not import each other, however deep the files lie', () => {
  const { status, stderr } = check({
    'lib/clients/ssh/ssm/session.ts': "import '../../aws/ec2/calls';",
    'lib/clients/aws/iam/roles.ts': "import '../../ssh/keys/parse';",
  });
  expect(status).toBe(1);
  expect(stderr).toContain('closes a cycle through lib/clients/ssh and lib/clients/aws');
});

test('a file outside the layers fails', () => {
  expect(check({ 'lib/helpers.ts': '' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('lib/helpers.ts is in no layer'),
  });
});
