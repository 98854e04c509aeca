import { kubeconfigOf } from '../../sandbox/jobs/kubeconfig';
import type { Launch } from '../../sandbox/jobs/launch';
import { checkJobOptions } from '../../sandbox/jobs/options';
import { jobPod, type Pod, withUid } from '../../sandbox/jobs/pod';
import { runnerInput } from '../../sandbox/jobs/runner';

const image = 'ee:1';
const podOf = (podSpecOverride: string): Pod => jobPod({ jobId: 7, podSpecOverride }, image);
const WORKER = { name: 'worker', image, args: ['ansible-runner', 'worker', '--private-data-dir=/runner'] };

describe('the pod', () => {
  test("is AWX's default without an override", () => {
    expect(podOf('')).toMatchObject({
      metadata: { name: 'automation-job-7', namespace: 'default', labels: { 'ansible-awx-job-id': '7' } },
      spec: { containers: [{ ...WORKER, resources: { requests: { cpu: '250m' } } }] },
    });
  });

  test('merges maps, replaces lists and keeps a default for null', () => {
    const pod = podOf(`
      metadata: {name: mine, namespace: org1, labels: {team: a}}
      spec:
        serviceAccountName: null
        containers: [{name: worker, image: mine, args: [mine], command: [wrap]}, {name: tunnel, image: mine}]`);
    expect(pod.metadata).toMatchObject({
      name: 'automation-job-7',
      namespace: 'org1',
      labels: { team: 'a', ansible_job: '' },
    });
    expect(pod.spec.serviceAccountName).toBe('default');
    expect(pod.spec.containers).toEqual([
      { ...WORKER, command: ['wrap'] },
      { name: 'tunnel', image: 'mine' },
    ]);
  });

  test.each([
    ['{', 'neither YAML nor JSON'],
    ['[1]', 'must be a map'],
    ['spec: {containers: []}', 'without a container'],
  ])('refuses the override %s', (override, complaint) => {
    expect(() => podOf(override)).toThrow(complaint);
  });

  test('has one UID in every container, whichever they ask for', () => {
    const pod = podOf('spec: {initContainers: [{securityContext: {runAsUser: 5, runAsNonRoot: true}}]}');
    const user = { runAsUser: 1000123456, runAsGroup: 0 };
    expect(withUid(pod, 1000123456).spec).toMatchObject({
      securityContext: { ...user, fsGroup: 1000123456 },
      containers: [{ securityContext: user }],
      initContainers: [{ securityContext: { ...user, runAsNonRoot: true } }],
    });
  });
});

test.each([
  [{ ssl_ca_cert: 'CA' }, { 'certificate-authority-data': 'Q0E=' }],
  [{ ssl_ca_cert: 'CA', verify_ssl: false }, { 'insecure-skip-tls-verify': true }],
  [{ verify_ssl: true }, { 'insecure-skip-tls-verify': true }],
])('a credential with %j gives a kubeconfig with %j', (inputs, trust) => {
  const host = 'https://cluster.test';
  expect(kubeconfigOf({ host, bearer_token: 't', ...inputs }, 'org1')).toHaveProperty('clusters.0.cluster', {
    server: host,
    ...trust,
  });
});

describe("the runner's input", () => {
  const launch = (machine: Launch['machine']): Launch => ({
    jobId: 7,
    podSpecOverride: '',
    cluster: { host: '', bearer_token: '' },
    machine,
    inventory: {},
  });

  test('has a password as the answer to a prompt, not as an argument', () => {
    const input = runnerInput(launch({ username: 'u', password: 'secret' }), { image, module: 'ping' });
    expect(input.cmdline).toEqual(['-u', 'u', '--ask-pass', 'all']);
    expect(input.params).toMatchObject({ passwords: { 'SSH password:\\s*?$': 'secret' } });
  });

  test('names a playbook within its project, and ends the key with a line end', () => {
    const options = { image, playbook: 'plays/site.yml', limit: 'web', forks: '20' };
    expect(runnerInput(launch({ ssh_key_data: 'KEY' }), options)).toMatchObject({
      cmdline: ['-u', 'root', '--forks=20', '-l', 'web'],
      params: { playbook: 'site.yml', ssh_key: 'KEY\n' },
    });
  });
});

test.each([
  [{ module: 'ping' }, '--inventory or --launch'],
  [{ inventory: 'a', module: 'ping', playbook: __filename }, '--playbook or --module'],
  [{ inventory: 'a', playbook: __filename, args: 'x' }, '--args goes with --module'],
  [{ launch: __filename, credential: 'a', module: 'ping' }, '--credential goes with --inventory'],
  [{ inventory: 'a', module: 'ping', forks: '0' }, '--forks takes'],
  [{ inventory: 'a', playbook: __dirname }, 'There is no file'],
])('the options %j are refused', (options, complaint) => {
  expect(() => checkJobOptions({ image, ...options })).toThrow(complaint);
});
