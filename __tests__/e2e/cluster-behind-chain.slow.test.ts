import { join } from 'node:path';
import { writeJumpConfig } from '../../bench/jobs';
import { makeSshd } from '../../sandbox/loopback/sshd';
import { scratchFolder } from '../support/folders';
import { makeProject, MINUTES, ROOT, startInSandbox, succeeds, useSandbox } from '../support/project';

jest.setTimeout(5 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('dev');
const folder = scratchFolder();

/** Deploys the cluster stack through one hop, which runs on the operator's own network. */
async function deployThrough(name, settings) {
  const hop = await makeSshd(folder, name, settings);
  const start = `const sshd = require(process.argv[1]).spawnSshd(process.argv[2]);
    sshd.stderr.pipe(process.stdout);
    process.on('SIGTERM', () => sshd.kill('SIGKILL'));`;
  const server = await startInSandbox([
    '--',
    'node',
    '--require',
    require.resolve('tsx/cjs'),
    '-e',
    start,
    join(ROOT, 'sandbox/loopback/sshd.ts'),
    join(folder, name),
  ]);
  const deploy = [
    'node_modules/.bin/cdktf',
    'deploy',
    'dev_cluster',
    '--auto-approve',
    '--ignore-missing-stack-dependencies',
  ];
  const result = project.hoplab('tunnel', '-F', writeJumpConfig(folder, [hop], []), name, '--', ...deploy);
  server.kill();
  return result;
}

test("cdktf reaches a cluster's API through hoplab tunnel, and only through it", async () => {
  project.write({ region: 'us-east-1', allowFrom: '198.51.100.7', cluster: {}, tenants: { a: { slot: 1 } } });
  expect(await deployThrough('shut', ['PermitOpen none'])).toMatchObject({
    status: 1,
    output: expect.stringContaining('may not open'),
  });
  succeeds(await deployThrough('open', []));
  expect(project.kubectl('get', 'namespace', 'dev--a').kind).toBe('Namespace');
});
