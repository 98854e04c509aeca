import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  awxObjects,
  job,
  makeProject,
  MINUTES,
  ROOT,
  startInSandbox,
  succeeds,
  useSandbox,
} from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet');

const project = makeProject('dev');
const cluster = { egressFrom: '198.51.100.20', api: 'https://api.cluster.example.com:6443' };
const awx = { url: 'https://awx.example.com/api/v2/' };
const write = (settings) =>
  project.write({
    region: 'us-east-1',
    allowFrom: '198.51.100.7',
    cluster,
    awx,
    tenants: { org1: { slot: 1, nodes: { web1: {} } } },
    ...settings,
  });
const cdktf = (action, env = '') =>
  project.exec([
    'sh',
    '-c',
    `${env} node_modules/.bin/cdktf ${action} dev_cluster --auto-approve --ignore-missing-stack-dependencies`,
  ]);

test('the cluster stack can be planned with no lab', () => {
  write();
  expect(succeeds(project.exec(['node_modules/.bin/cdktf', 'diff', 'dev_cluster'])).output).toMatch(
    /Plan: \d+ to add/,
  );
});

test('a misspelt organization and a missing pull secret fail the deploy, and leave nothing in AWX', () => {
  write({ awx: { ...awx, organization: 'org9' } });
  expect(project.deploy()).toMatchObject({ status: 1, output: expect.stringContaining('org9') });
  write({ cluster: { ...cluster, pullSecrets: 'pull.json' } });
  expect(cdktf('deploy').output).toContain('A pull secret cannot be read from the file pull.json');
  expect(awxObjects(project)).toEqual([]);
});

test("Terraform reaches the cluster's API through squid, and a job uses a Unix socket and a pull secret", async () => {
  const auths = { 'example.com': { auth: btoa('user:pull-password') } };
  writeFileSync(join(project.cwd, 'pull.json'), JSON.stringify({ auths }));
  const kubeconfig = succeeds(project.exec(['sh', '-c', 'cat $KUBECONFIG'])).stdout;
  writeFileSync(join(project.cwd, 'kubeconfig'), kubeconfig.replace(/https:[^"]+/, cluster.api));
  write({
    cluster: { ...cluster, viaProxy: true, pullSecrets: 'pull.json', tunnel: { socks: '/tmp/socks.sock' } },
  });
  const { output } = succeeds(
    project.exec(['sh', '-c', "KUBECONFIG=kubeconfig node_modules/.bin/cdktf deploy 'dev_*' --auto-approve"]),
  );
  expect(project.on('proxy', 'cat /var/log/squid/access.log')).toMatch(
    /198\.51\.100\.7 TCP_TUNNEL\/200 .* api\.cluster\.example\.com:6443/,
  );

  const { data } = project.kubectl('get', 'secret', 'hoplab-pull', '-n', 'dev--org1');
  expect(JSON.parse(atob(data['.dockerconfigjson']))).toEqual({ auths });
  expect(output).not.toContain(auths['example.com'].auth);
  expect(await job('dev--org1', '--module', 'ping')).toMatchObject({ status: 'successful' });
});

test('kept objects survive a destroy, and the next deploy replaces only the bearer token credential', async () => {
  const newestFirst = () => awxObjects(project).sort((a, b) => b.id - a.id);
  write();
  succeeds(project.deploy());
  // Each sync makes the bearer token credential anew, so it is the newest object.
  const [bearer, ...lasting] = newestFirst();
  expect([bearer.type, lasting.length]).toEqual(['credential', 3]);
  expect(succeeds(cdktf('destroy', 'HOPLAB_KEEP_AWX=1')).output).toContain('AWX: kept');
  expect(newestFirst()).toEqual([bearer, ...lasting]);
  expect(await job('dev--org1', '--module', 'ping')).toMatchObject({ status: 'error' });
  succeeds(cdktf('deploy'));
  const [renewed, ...kept] = newestFirst();
  expect(kept).toEqual(lasting);
  expect(renewed.id).toBeGreaterThan(bearer.id);
  expect(await job('dev--org1', '--module', 'ping')).toMatchObject({ status: 'successful' });
});

test("from a job pod, Ansible's WinRM connection reaches a stand-in on a Windows node's address", async () => {
  write({ tenants: { org1: { slot: 1, nodes: { win1: { os: 'windows' } } } } });
  // Windows does not boot here, so only the hop gets set up.
  expect(project.deploy({ env: { HOPLAB_BOOT_TIMEOUT: '15' } }).output).toContain('org1/hop1: set up');
  succeeds(cdktf('deploy'));
  const { manifest, secrets } = project.lab();
  const [name, log] = ['win1.org1.dev.lab.internal', join(project.cwd, 'winrm.log')];
  const listen = `${manifest.instances['org1/win1'].address}:5985`;
  const listener = await startInSandbox(
    [
      '--at',
      name,
      '--',
      'in-job-image',
      'python3',
      join(ROOT, 'sandbox/winrm/main.py'),
      '--name',
      name,
      '--listen',
      listen,
      '--user',
      'ansible',
      '--log',
      log,
    ],
    { WINRM_PASSWORD: secrets.adminPasswords.org1 },
  );
  const result = await job('dev--org1', '--module', 'raw', '--args', 'hostname').finally(() =>
    listener.kill(),
  );
  expect(result).toMatchObject({ status: 'successful', output: expect.stringContaining(`${name} ran:`) });
  expect(JSON.parse(readFileSync(log, 'utf8'))).toMatchObject({
    peer: manifest.instances['org1/hop1'].address,
    mechanism: 'ntlm',
  });
});

test('a refused token fails the destroy and keeps the namespace, and the right one cleans up', () => {
  expect(cdktf('destroy', 'AWX_TOKEN=wrong').output).toMatch(/Nothing was removed[^]*AWX at \S+ refused GET/);
  expect(project.kubectl('get', 'secret', 'awx-token-2', '-n', 'dev--org1').kind).toBe('Secret');
  succeeds(project.destroy());
  expect(awxObjects(project)).toEqual([]);
});
