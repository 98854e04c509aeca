import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdktf';
import sshpk from 'sshpk';
import { parseEnvironment } from '../../../../lib/environment';
import { podOverride } from '../../../../lib/hosts/job-pod/pod-spec';
import { makeKey } from '../../../../sandbox/loopback/sshd';
import { toolchainEnv, toolPath } from '../../../../sandbox/toolchain';
import { addLab } from '../../../../stacks';
import { scratchFolder } from '../../../support/folders';
import { startKubernetes } from '../../../support/kubernetes';
import { labOf, yamlOf } from '../../../support/plans';
import { writeState } from '../../lab/access/support';

const folder = scratchFolder();
const home = join(folder, 'home');
const cwd = join(folder, 'out', 'stacks', 'dev_cluster');
const PASSPHRASE = 'open sesame 42';
let cluster, hop, node, settings;

const terraform = (...args) =>
  execFileSync('terraform', args, {
    cwd,
    env: { ...process.env, ...toolchainEnv() },
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** Applies the cluster stack's Secrets and what fills them. A token would need a controller. */
function deploy(lock) {
  const host = (address, variable) => ({
    address,
    user: 'me',
    hostKey: hop.publicKey.trim(),
    key: { variable },
    ...lock,
  });
  settings = {
    tenants: {
      a: { slot: 1, jumphosts: [host('192.0.2.1', 'HOP_KEY')], nodes: { old: host('10.9.0.2', 'NODE_KEY') } },
    },
  };
  writeState(home, labOf(settings));
  const app = new App({ outdir: join(folder, 'out') });
  addLab(app, parseEnvironment('dev', yamlOf(settings)));
  app.synth();
  terraform('init');
  const blocks = [
    'kubernetes_secret_v1.chains',
    'kubernetes_secret_v1.node_keys',
    'terraform_data.unlock_keys',
  ];
  return (...args) => terraform(...args, ...blocks.map((block) => `-target=${block}`));
}

/** The public halves of the unlocked private keys in a text. */
const openKeysIn = (text) =>
  (
    text
      .replace(/\\+n/g, '\n')
      .match(/-----BEGIN OPENSSH PRIVATE KEY-----[^-]+-----END OPENSSH PRIVATE KEY-----/g) ?? []
  ).map((key) => sshpk.parsePrivateKey(key, 'pem').toPublic().toString('ssh').split(' ')[1]);

/** The files that the API would give a job's pod in one volume. */
function volume(name) {
  const pod = podOverride(labOf(settings).manifest.plan.cluster, 'dev--a');
  const { spec } = JSON.parse(
    cluster.kubectl(
      ['create', '--dry-run=server', '-o', 'json', '-f', '-'],
      JSON.stringify({ ...pod, metadata: { ...pod.metadata, name: 'job' } }),
    ),
  );
  const { secret, projected } = spec.volumes.find((each) => each.name === name);
  const names = projected?.sources.map((source) => source.secret.name) ?? [secret.secretName];
  const { items } = JSON.parse(cluster.kubectl(['get', 'secrets', '-n', 'dev--a', '-o', 'json']));
  return items
    .filter(({ metadata }) => names.includes(metadata.name))
    .flatMap(({ data = {} }) =>
      Object.entries(data).flatMap(([file, content]) => openKeysIn(atob(content)).map((key) => [file, key])),
    );
}

beforeAll(async () => {
  [hop, node] = [makeKey(folder, 'hop'), makeKey(folder, 'node')];
  cluster = await startKubernetes(folder);
  Object.assign(process.env, {
    HOPLAB_HOME: home,
    // Nothing here needs AWS, so no credential of this machine's is to reach it.
    AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
    KUBECONFIG: cluster.kubeconfig,
    HOP_KEY: hop.file,
    NODE_KEY: node.file,
    PASSPHRASE,
  });
}, 200_000);
afterAll(() => cluster?.stop());

test('keys with a passphrase reach the namespace, and leave the state and the files that held them', () => {
  const [hopKey, nodeKey] = [hop, node].map(({ publicKey }) => publicKey.split(' ')[1]);
  const onDisk = () =>
    readdirSync(home, { recursive: true })
      .map((file) => join(home, file))
      .filter((file) => statSync(file).isFile())
      .flatMap((file) => openKeysIn(readFileSync(file, 'utf8')).map(() => file));
  // With no passphrase, the keys are stored as release 0.1.0 stored all keys.
  deploy({})('apply', '-auto-approve');
  expect(onDisk()).toContain(join(home, 'state', 'dev_cluster.tfstate'));

  for (const { file } of [hop, node])
    execFileSync(toolPath('ssh-keygen'), ['-qp', '-a', '1', '-N', PASSPHRASE, '-f', file]);
  const run = deploy({ passphrase: { variable: 'PASSPHRASE' } });
  run('apply', '-auto-approve');
  expect([volume('chain'), volume('keys')]).toEqual([
    [['hop1.key', hopKey]],
    [['old.a.dev.lab.internal.key', nodeKey]],
  ]);
  expect(onDisk()).toEqual([]);

  // The cluster's garbage collector goes by this, once the tenant has no locked key left.
  const field = (object, path) =>
    cluster.kubectl(['get', object, '-n', 'dev--a', '-o', `jsonpath={.metadata.${path}}`]);
  expect(field('secret/hoplab-chain-unlocked', 'ownerReferences[0].uid')).toBe(
    field('configmap/hoplab-unlocked', 'uid'),
  );

  // A refresh must find no change, and read no key.
  run('plan', '-detailed-exitcode', '-out=plan');
  expect(openKeysIn(terraform('show', '-json', 'plan'))).toEqual([]);
}, 300_000);
