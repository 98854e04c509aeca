import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { runnerOf } from '../../../../lib/hosts/user-code';
import { judge } from '../../../../lib/operations/verify/user-checks';
import { LoopbackLab } from '../../../../bench/loopback-lab';
import { freePort } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { planOf } from '../../../support/plans';
import { AWKWARD, machineIn } from '../../hosts/systems/windows/support/machine';

// Linux is a real sshd with real bash and curl. Windows is the stand-in, under real PowerShell.
jest.setTimeout(120_000);

const folder = scratchFolder();
const plan = planOf({
  tenants: {
    a: {
      slot: 1,
      nodes: { box: { vars: { text: AWKWARD } }, win: { os: 'windows', vars: { text: AWKWARD } } },
    },
  },
});
const lab = new LoopbackLab(folder);
const machine = machineIn(folder);
const nodes = { 'a/win': machine.node };
let calls = 0;
const site = createServer(({ url }, response) => {
  const isUp = url !== '/starting' || ++calls > 1;
  response.writeHead(url === '/moved' ? 302 : isUp ? 200 : 503, { Location: '/' }).end(`Welcome\nto ${url}`);
});
const url = (path) => `http://127.0.0.1:${site.address().port}${path}`;
const verdictOf = (id, check) => judge({ waitSeconds: 1, ...check }, plan.hosts[id], async () => nodes[id]);

beforeAll(async () => {
  await Promise.all([once(site.listen(0, '127.0.0.1'), 'listening'), lab.deploy(plan)]);
  nodes['a/box'] = await SshConnection.open({
    ...lab.sshds.get('a/box').route,
    privateKeys: [lab.key.privateKey],
  });
  symlinkSync('/usr/bin/curl', machine.path('bin/curl.exe'));
});
afterAll(async () => {
  site.close();
  nodes['a/box']?.close();
  await lab.stop();
});

describe.each([
  ['a/box', 'echo "$text" >&2; exit 3'],
  ['a/win', 'Write-Output $env:text; exit 3'],
])('on %s', (id, failing) => {
  test('run passes on exit 0, and otherwise shows the output, with the variables as text', async () => {
    expect(await verdictOf(id, { run: 'exit 0', waitSeconds: 30 })).toMatchObject({ status: 'passed' });
    const lines = [];
    const job = {
      script: failing,
      variables: { text: AWKWARD },
      timeoutMs: 30_000,
      onLine: (line) => lines.push(line),
    };
    expect([await runnerOf(plan.hosts[id]).run(nodes[id], job), lines]).toEqual([3, [AWKWARD]]);
  });

  test('url compares the status and the text, and follows no redirect', async () => {
    expect(
      await verdictOf(id, { url: url('/[1-2]$(id)'), contains: 'Welcome\nto /[1-2]$(id)' }),
    ).toMatchObject({ status: 'passed' });
    expect((await verdictOf(id, { url: url('/moved') })).detail).toMatch(/answered 302, not 200\nWelcome/);
    expect((await verdictOf(id, { url: `http://127.0.0.1:${await freePort()}/` })).detail).toMatch(
      /gave no answer\n.*curl: \(7\)/s,
    );
  });

  test('the marks of finished steps are kept', async () => {
    const runner = runnerOf(plan.hosts[id]);
    expect(await runner.readMarks(nodes[id])).toEqual([]);
    await runner.writeMarks(nodes[id], ['a-1', 'b-1']);
    expect(await runner.readMarks(nodes[id])).toEqual(['a-1', 'b-1']);
  });
});

test('a check waits for a service that is starting, and gives up on one that never answers rightly', async () => {
  expect(await verdictOf('a/box', { url: url('/starting'), waitSeconds: 30 })).toMatchObject({
    status: 'passed',
  });
  expect(await verdictOf('a/box', { url: url('/'), contains: 'teapot' })).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('does not contain "teapot"'),
    remedy: expect.stringContaining('a/box'),
  });
  expect((await verdictOf('a/box', { run: 'echo "$text"; false; true' })).detail).toBe(
    `the command ended with exit code 1\n${AWKWARD}`,
  );
  expect((await verdictOf('a/box', { run: 'sleep 600' })).detail).toContain('ran for over 1 s');
});

test('connect passes only where something listens', async () => {
  expect(await verdictOf('a/box', { connect: `127.0.0.1:${site.address().port}` })).toMatchObject({
    status: 'passed',
  });
  expect((await verdictOf('a/box', { connect: `127.0.0.1:${await freePort()}` })).detail).toMatch(/refused/);
});

test('a test of PowerShell that does not hold is tried again, although it exits with 0', async () => {
  const tries = join(folder, 'tries');
  const run = `Add-Content '${tries}' tried; @(Get-Content '${tries}').Count -ge 2`;
  expect(await verdictOf('a/win', { run, waitSeconds: 60 })).toMatchObject({ status: 'passed' });
  expect(readFileSync(tries, 'utf8')).toBe('tried\ntried\n');
});

test('an error of PowerShell fails a script, which leaves no file behind', async () => {
  const job = { script: 'Get-Item nowhere; exit 0', variables: {}, timeoutMs: 30_000, onLine: () => {} };
  expect(await runnerOf(plan.hosts['a/win']).run(machine.node, job)).toBe(1);
  expect(readdirSync(machine.path('ProgramData/hoplab')).filter((name) => name.endsWith('.ps1'))).toEqual([]);
});

test.each([
  ['Notice: Applied catalog in 0.01 seconds', 0, 'passed'],
  [
    "Notice: /Stage[main]/Motd/File[/etc/motd]/ensure: current_value 'absent', should be 'file' (noop)",
    0,
    'failed',
  ],
  ['Error: Could not retrieve catalog', 1, 'failed'],
])('puppet: unchanged, with a stand-in that prints "%s"', async (line, code, status) => {
  const puppet = join(folder, 'bin', 'puppet');
  writeFileSync(puppet, `#!/bin/sh\ncase "$*" in *--noop*) echo "${line}"; exit ${code} ;; esac\nexit 9\n`, {
    mode: 0o755,
  });
  expect(await verdictOf('a/box', { puppet: 'unchanged' })).toMatchObject({ status });
});
