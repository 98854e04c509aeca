/** The cluster stack against the lab's own OpenShift, whose names resolve only on the installer's host. */
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import os from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { App } from 'cdktf';
import { writePrivateFile } from '../../../../lib/base/private-files';
import { parseEnvironment } from '../../../../lib/environment';
import { withChain } from '../../../../lib/lab/access/admission';
import { withApiProxy } from '../../../../lib/lab/access/api-proxy';
import { RunnerRule } from '../../../../lib/lab/access/runner-rules';
import { keyIds, labMark } from '../../../../lib/model/plan/names';
import { LogFile } from '../../../../lib/operations/deploy/log-file';
import { StackRun } from '../../../../lib/operations/deploy/stack-run';
import { serverChecks } from '../../../../lib/operations/doctor/servers';
import { clusterFile } from '../../../../lib/operations/openshift/settings';
import { clusterCandidates } from '../../../../lib/operations/sweep/cluster';
import { readStates } from '../../../../lib/operations/sweep/recorded';
import { serverCandidates } from '../../../../lib/operations/sweep/servers';
import { AWX_TOKEN } from '../../../../sandbox/logins';
import { makeKey } from '../../../../sandbox/loopback/sshd';
import { waitFor } from '../../../../sandbox/run';
import { toolchainEnv } from '../../../../sandbox/toolchain';
import { addLab } from '../../../../stacks';
import { startLocalAwx } from '../../../sandbox/awx/support';
import { scratchFolder } from '../../../support/folders';
import { localCertificate } from '../../../support/https';
import { startKubernetes } from '../../../support/kubernetes';
import { labOf, yamlOf } from '../../../support/plans';
import { playedBy, startHost, writeState } from '../../lab/access/support';
import { findingsOf, PASS, skip } from '../doctor/support';
import { useMoto } from './local-host';

// Under a reserved domain, so that a call that misses the lab reaches nobody.
const [API, AWX] = ['api.dev.hoplab.invalid', 'awx.apps.dev.hoplab.invalid'];
const folder = scratchFolder();
const home = join(folder, 'home');
const USER = join(folder, 'user');
const cwd = join(folder, 'out', 'stacks', 'dev_cluster');
useMoto();
let cluster, awx, installer, lab, settings, kubeconfig;

const terraform = (...args) =>
  promisify(execFile)('terraform', [...args, '-no-color'], {
    cwd,
    env: { ...process.env, ...toolchainEnv(), HOME: USER },
  }).then(
    ({ stdout }) => stdout,
    ({ stdout, stderr }) => Promise.reject(new Error(`${stdout}${stderr}`.replace(/\s+/g, ' ').slice(-3000))),
  );
const namespaces = () => cluster.kubectl(['get', 'namespaces', '-o', 'name']);

function proxyListeners() {
  const state = readFileSync(join(home, 'state', 'dev_cluster.tfstate'), 'utf8');
  const [, port] = /http:\/\/127\.0\.0\.1:(\d+)/.exec(state);
  return execFileSync('ss', ['-Hltn', `sport = ${port}`], { encoding: 'utf8' });
}

function synth() {
  const homedir = jest.spyOn(os, 'homedir').mockReturnValue(USER);
  const app = new App({ outdir: join(folder, 'out') });
  addLab(app, parseEnvironment('dev', yamlOf(settings)));
  app.synth();
  homedir.mockRestore();
}

beforeAll(async () => {
  const router = localCertificate('127.0.0.1', AWX);
  [cluster, awx, installer] = await Promise.all([
    startKubernetes(folder, { name: API, controllers: true }),
    startLocalAwx({ tls: router }),
    startHost(folder, 'installer'),
  ]);
  writeFileSync(join(folder, 'installer', 'hosts'), `127.0.0.1 ${API} ${AWX}\n`);
  mkdirSync(join(USER, '.kube'), { recursive: true });
  for (const name of ['KUBECONFIG', 'KUBE_CONFIG_PATH']) delete process.env[name];
  Object.assign(process.env, { HOPLAB_HOME: home, AWX_TOKEN });

  settings = {
    openshift: { version: '4.19', baseDomain: 'hoplab.invalid' },
    awx: { url: `https://${AWX}:${awx.server.port}` },
    tenants: { org1: { slot: 1, nodes: { web1: {} } } },
  };
  lab = labOf(settings);
  playedBy(lab, 'installer', installer, keyIds.operator);
  lab.secrets.privateKeys[keyIds.machine('org1')] = makeKey(folder, 'machine').privateKey;
  writeState(home, lab);

  const config = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
  const [{ cluster: entry }] = config.clusters;
  entry.server = entry.server.replace('127.0.0.1', API);
  entry['certificate-authority-data'] = btoa(router.cert + atob(entry['certificate-authority-data']));
  kubeconfig = JSON.stringify(config);

  // The user's own kubeconfig names another cluster: here, the same server by its address.
  writeFileSync(join(USER, '.kube', 'config'), readFileSync(cluster.kubeconfig));
  synth();
  await terraform('init');
}, 200_000);
afterAll(() => Promise.all([cluster?.stop(), awx?.server.close(), installer?.stop()]));

test("before the install, nothing is put into the cluster of the user's own kubeconfig", async () => {
  await expect(terraform('apply', '-auto-approve')).rejects.toThrow(
    /first run: npx hoplab openshift install dev/,
  );
  expect(namespaces()).not.toContain('dev--org1');
});

test('a plain apply and destroy reach the API and AWX through the lab, and the proxy ends with Terraform', async () => {
  writePrivateFile(clusterFile(lab, 'kubeconfig'), kubeconfig);
  synth();
  await terraform('apply', '-auto-approve');
  expect(namespaces()).toContain('dev--org1');
  const names = { inventory: 'dev--org1', credential: 'dev--org1' };
  const { body } = await awx.api('POST', '/sandbox/jobs/', names);
  expect(body.cluster.host).toBe('https://kubernetes.default.svc');
  await awx.api('DELETE', `/sandbox/jobs/${body.jobId}/`);

  await waitFor('the proxy to end', 20_000, () => proxyListeners() === '');

  const { plan, accountId } = lab.manifest;
  const [mark, failures] = [labMark(plan, accountId), []];
  const swept = await withChain(lab, async (chain) => [
    ...(await clusterCandidates(plan, mark, new Set(), lab, chain)),
    ...(await serverCandidates(plan, {
      mark,
      states: await readStates('dev', 'local'),
      chain,
      failures,
      log: () => undefined,
    })),
  ]);
  expect([failures, swept.map(({ kind }) => kind)]).toEqual([
    [],
    expect.arrayContaining(['namespace', 'inventory']),
  ]);

  // Its port is another each time, which must change nothing.
  await terraform('plan', '-detailed-exitcode');
  await terraform('destroy', '-auto-approve');
  expect([namespaces().includes('dev--org1'), await awx.objects()]).toEqual([false, []]);
}, 300_000);

test("the proxy outlasts hoplab's plan until that is applied, and no longer", async () => {
  const env = { ...process.env, ...toolchainEnv(), HOME: USER };
  const context = {
    env,
    signal: new AbortController().signal,
    log: new LogFile('dev', 'deploy'),
    planFolder: folder,
    parallelism: 10,
  };
  const run = new StackRun({ name: 'dev_cluster', folder: cwd }, context);
  await run.plan([]);
  await run.apply(() => undefined);
  expect(namespaces()).toContain('dev--org1');
  expect(proxyListeners()).not.toBe('');
  await run.dropPlan();
  await waitFor('the proxy to end', 20_000, () => proxyListeners() === '');
  await run.plan(['-destroy']);
  await run.apply(() => undefined);
  await run.dropPlan();
  expect(namespaces()).not.toContain('dev--org1');
}, 300_000);

test("namespaces in another cluster are not looked for in the lab's own", async () => {
  writePrivateFile(clusterFile(lab, 'kubeconfig'), kubeconfig);
  const elsewhere = { cluster: { egressFrom: ['198.51.100.20'] }, awx: undefined };
  const own = settings;
  const use = (changes) => {
    settings = { ...own, ...changes };
    writeState(home, { ...lab, manifest: { ...lab.manifest, plan: labOf(settings).manifest.plan } });
    synth();
  };
  try {
    use(elsewhere);
    await terraform('apply', '-auto-approve');
    use({ cluster: undefined, awx: undefined });
    await expect(terraform('apply', '-auto-approve')).rejects.toThrow(/dev--org1 may be in another cluster/);
    use(elsewhere);
    await terraform('destroy', '-auto-approve');
  } finally {
    settings = own;
    writeState(home, lab);
  }
}, 300_000);

test('with admitRunner, the runner is admitted only while it logs in', async () => {
  writePrivateFile(clusterFile(lab, 'kubeconfig'), kubeconfig);
  process.env.HOPLAB_RUNNER_ADDRESS = '198.51.100.7';
  const [add, remove] = ['add', 'remove'].map((method) =>
    jest.spyOn(RunnerRule.prototype, method).mockResolvedValue(undefined),
  );
  const admitting = {
    ...lab,
    manifest: { ...lab.manifest, plan: { ...lab.manifest.plan, admitRunner: true } },
  };
  await withApiProxy(admitting, async (url) => {
    const path = new URL(JSON.parse(kubeconfig).clusters[0].cluster.server).host;
    const [{ statusCode }, socket] = await once(request(url, { method: 'CONNECT', path }).end(), 'connect');
    socket.destroy();
    expect([statusCode, add.mock.calls.length, remove.mock.calls.length]).toEqual([200, 1, 1]);
  });
  jest.restoreAllMocks();
});

test('doctor asks the API and AWX through the lab, and no other cluster before the install', async () => {
  const doctor = () => findingsOf(serverChecks(lab.manifest.plan, Promise.resolve(lab)));
  writePrivateFile(clusterFile(lab, 'kubeconfig'), kubeconfig);
  expect(await doctor()).toMatchObject({ AWX: PASS, cluster: PASS });
  rmSync(clusterFile(lab, 'kubeconfig'));
  const homedir = jest.spyOn(os, 'homedir').mockReturnValue(USER);
  expect((await doctor()).cluster).toMatchObject(skip(/has not been installed/));
  homedir.mockRestore();
});

test('the proxy leads to the API alone, and says why it cannot', async () => {
  writePrivateFile(clusterFile(lab, 'kubeconfig'), kubeconfig);
  const { host } = new URL(JSON.parse(kubeconfig).clusters[0].cluster.server);
  await withApiProxy(lab, async (url) => {
    const connect = async (path) => {
      const [{ statusCode, statusMessage }, socket] = await once(
        request(url, { method: 'CONNECT', path }).end(),
        'connect',
      );
      socket.destroy();
      return `${statusCode} ${statusMessage}`;
    };
    expect(await connect(host)).toBe('200 OK');
    expect(await connect(`${AWX}:${awx.server.port}`)).toMatch(/^403/);
    await installer.stop();
    expect(await connect(host)).toMatch(/^502 Cannot reach the cluster through the lab: installer.*Remedy/);
    await installer.start();
    appendFileSync(join(folder, 'installer', 'passwd'), `hoplab::0:0::${folder}:/bin/sh\n`);
    expect(await connect(host)).toBe('200 OK');
  });
});
