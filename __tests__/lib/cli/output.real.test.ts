import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratchFolder } from '../../support/folders';

const ROOT = join(__dirname, '..', '..', '..');
const HOPLAB = join(ROOT, 'scripts', 'hoplab.js');
const folder = scratchFolder();

const shell = (script) =>
  spawnSync('sh', ['-c', script, HOPLAB, join(folder, 'out')], { cwd: ROOT, encoding: 'utf8' });

test.each([
  ['check lab --json', 1],
  ['--help', 1],
  ['check absent --json', 2],
])('`hoplab %s` says that its output cannot be written, and exits %i', (words, status) => {
  expect(shell(`node "$0" ${words} > /dev/full`)).toMatchObject({
    status,
    stderr: expect.stringMatching(/^Cannot write to stdout \(ENOSPC/m),
  });
});

test('output that fits only in part is a failure too', () => {
  expect(shell('ulimit -f 1; node "$0" check lab --json > "$1"')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^Cannot write to stdout \(EFBIG/m),
  });
});

async function withClosedPipe(args) {
  const child = spawn('node', args, { cwd: ROOT });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  return { status, stderr };
}

test('a closed pipe is not an error', async () => {
  expect(await withClosedPipe([HOPLAB, 'check', 'lab', '--json'])).toEqual({ status: 0, stderr: '' });
});

test('a closed pipe does not hide a check that fails after its first line', async () => {
  const script = `const { Command } = require('commander');
    require('./lib/cli/run-program').runProgram(new Command().action(async () => {
      await new Promise((resolve) => process.stdout.write('first line', resolve));
      await new Promise(setImmediate);
      process.exitCode = 1;
    }));`;
  expect(await withClosedPipe(['-r', 'tsx/cjs', '-e', script])).toEqual({ status: 1, stderr: '' });
});
