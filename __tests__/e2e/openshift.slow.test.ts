import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { buildStandIns } from '../../sandbox/openshift/build';
import { everything, makeProject, MINUTES, ROOT, succeeds, useSandbox } from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(15 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('openshift');
const { installer, oc } = buildStandIns(join(project.cwd, 'programs'), '4.19.3');
const HOPLAB = join(ROOT, 'scripts', 'hoplab.js');
const SECRET_KEY = 'wJalr/secret+key0123456789';
const INSTALL = [
  ...['env', `AWS_SECRET_ACCESS_KEY=${SECRET_KEY}`, 'node', HOPLAB],
  ...['openshift', 'install', 'openshift', '--installer', installer, '--oc', oc],
];
const HOLD = '/run/openshift-stand-in/hold';

const saved = (name) => join(project.home, 'openshift', 'openshift', name);
const onHost = (script) => project.on('installer', script);
const filesWithKey = (paths) =>
  onHost(`grep -rlsF -D skip -e '${SECRET_KEY}' -e '${btoa(SECRET_KEY)}' ${paths} || true`);
const KEPT_FOLDERS = '/etc /home /opt /root /run /tmp /var /dev/shm';
const sharedSubnets = () =>
  project
    .aws(['ec2', 'describeSubnets'])[0]
    .Subnets.filter(({ Tags = [] }) => Tags.some(({ Value }) => Value === 'shared'));
let before;

beforeAll(() => {
  before = everything(project);
  writeFileSync(join(project.cwd, 'pull-secret.json'), '{"auths": {"quay.io": {"auth": "YTpi"}}}');
  project.write(readFileSync(join(ROOT, 'environments', 'openshift.yaml'), 'utf8'));
  succeeds(project.deploy());
});

test('install-config prints the path of a private file', () => {
  const file = saved('install-config.yaml');
  expect(succeeds(project.hoplab('install-config', 'openshift')).stdout).toBe(`${file}\n`);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(parse(readFileSync(file, 'utf8')).platform.aws.vpc.subnets).toHaveLength(3);
});

test('an install outlives a dropped connection and its caller, and then no key is on the host', async () => {
  onHost(`install -D /dev/null ${HOLD}`);
  const caller = spawn('node', [HOPLAB, 'sandbox', 'exec', '--', ...INSTALL], { cwd: project.cwd });
  const ended = once(caller, 'exit');
  let log = '';
  caller.stderr.on('data', (data) => (log += data));
  const logged = async (pattern) => {
    const deadline = Date.now() + 3 * MINUTES;
    while (!pattern.test(log) && caller.exitCode === null && Date.now() < deadline) await sleep(200);
    expect(log).toMatch(pattern);
  };
  try {
    await logged(/Saved the metadata[^]*Creating infrastructure[^]*Waiting for the cluster/);
    // The only login is the caller's.
    onHost('kill $(ps -o pid= --ppid "$(systemctl show -p MainPID --value ssh)")');
    await logged(/Reconnecting/);
    onHost('echo "a later line" >>/var/lib/hoplab/openshift/log');
    await logged(/a later line/);
    expect(log.match(/Waiting for the cluster/g)).toHaveLength(1);
  } finally {
    caller.kill();
    await ended;
  }

  const ownFolder = '/proc/$(systemctl show -p MainPID --value hoplab-openshift)/cwd/';
  expect(filesWithKey(ownFolder)).toContain('.openshift_install_state.json');
  expect(filesWithKey(KEPT_FOLDERS)).toBe('');
  onHost(`rm ${HOLD}; timeout 60 sh -c 'while systemctl -q is-active hoplab-openshift; do sleep 0.2; done'`);
  expect(filesWithKey(`${KEPT_FOLDERS} /proc/[0-9]*/environ`)).toBe('');
});

test('a second run attaches, and fetches the logins without showing the password', () => {
  const { output } = succeeds(project.exec(INSTALL));
  expect(output).toMatch(/Attaching[^]*Install complete/);
  expect(output).not.toContain(readFileSync(saved('kubeadmin-password'), 'utf8').trim());
  expect(statSync(saved('kubeconfig')).mode & 0o777).toBe(0o600);
  expect(sharedSubnets()).toHaveLength(3);
});

test("the installer's tags make no diff", () => {
  expect(succeeds(project.deploy()).output).toContain('No changes');
  expect(sharedSubnets()).toHaveLength(3);
});

test('destroy is stopped with nothing of the lab removed', () => {
  const resources = everything(project);
  const { status, output } = project.destroy();
  expect(status).not.toBe(0);
  expect(output).toMatch(/still lives in[^]*hoplab openshift uninstall openshift/);
  // The cluster stack goes first, and here it holds only its own three steps and hooks.
  expect(output.match(/\S+(?=: Destruction complete)/g).sort()).toEqual([
    'terraform_data.anchor',
    'terraform_data.forget_tenants["stack"]',
    'terraform_data.preflight',
  ]);
  expect(everything(project)).toEqual(resources);
});

test('uninstall needs no saved metadata, and destroy then leaves nothing', () => {
  rmSync(saved('metadata.json'));
  onHost('rm -r /var/lib/hoplab/openshift /opt/hoplab/openshift');
  const { stdout } = succeeds(
    project.hoplab('openshift', 'uninstall', 'openshift', '--installer', installer),
  );
  expect(stdout).toMatch(/^Removed the cluster openshift-\w{5}\./);
  expect(sharedSubnets()).toEqual([]);
  succeeds(project.destroy());
  expect(everything(project)).toEqual(before);
});
