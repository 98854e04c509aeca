import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { ApiClient } from '../../lib/clients/http/client';
import { CLUSTER_ENDPOINT, CLUSTER_HOST, INTERNET } from '../addresses';
import { statePath } from '../state';
import { issueCertificate, issueClientCertificate } from './certificates';
import { Service } from './service';

const ETCD_ENDPOINT = 'http://127.0.0.1:2379';
const CONTROLLERS_ENDPOINT = 'https://127.0.0.1:10257';
const SCHEDULER_ENDPOINT = 'https://127.0.0.1:10259';
const ADMIN_TOKEN = randomUUID();
const AS_ADMIN = { authorization: `Bearer ${ADMIN_TOKEN}` };
const TOKEN_FILE = '/run/cluster-tokens.csv';
const SIGNING_KEY = '/run/service-accounts.key';
const REWATCH_MS = 200;

function flags(values: Record<string, string>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

function writeCredentials(): void {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(SIGNING_KEY, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(TOKEN_FILE, `${ADMIN_TOKEN},admin,admin,system:masters\n`);
  const ca = readFileSync(statePath('ca.crt'), 'base64');
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'sandbox', cluster: { server: CLUSTER_ENDPOINT, 'certificate-authority-data': ca } }],
    users: [{ name: 'admin', user: { token: ADMIN_TOKEN } }],
    contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: 'admin' } }],
    'current-context': 'sandbox',
  };
  writeFileSync(statePath('kubeconfig'), JSON.stringify(kubeconfig, null, 2), { mode: 0o600 });
}

/** A Kubernetes control plane, without the scheduler that only a node needs. */
export async function startCluster(tools: string): Promise<Service[]> {
  const start = (name: string, endpoint: string, settings: Record<string, string>): Service =>
    new Service(name, endpoint, join(tools, 'bin', name), flags(settings));
  writeCredentials();
  const pair = await issueCertificate('cluster', [CLUSTER_HOST, INTERNET.cluster, '127.0.0.1']);
  const kubeletClient = await issueClientCertificate('kubelet-client');
  const tls = { 'tls-cert-file': pair.cert, 'tls-private-key-file': pair.key };

  const etcd = await start('etcd', ETCD_ENDPOINT, {
    'data-dir': '/run/etcd',
    'listen-client-urls': ETCD_ENDPOINT,
    'advertise-client-urls': ETCD_ENDPOINT,
    'listen-peer-urls': 'http://127.0.0.1:2380',
  }).ready('/health');
  const api = await start('kube-apiserver', CLUSTER_ENDPOINT, {
    ...tls,
    'etcd-servers': ETCD_ENDPOINT,
    'bind-address': INTERNET.cluster,
    'advertise-address': INTERNET.cluster,
    'authorization-mode': 'RBAC',
    'token-auth-file': TOKEN_FILE,
    'service-account-issuer': CLUSTER_ENDPOINT,
    'service-account-key-file': SIGNING_KEY,
    'service-account-signing-key-file': SIGNING_KEY,
    'service-cluster-ip-range': '172.30.0.0/16',
    'kubelet-certificate-authority': statePath('ca.crt'),
    'kubelet-client-certificate': kubeletClient.cert,
    'kubelet-client-key': kubeletClient.key,
    'kubelet-preferred-address-types': 'InternalIP',
  }).ready('/readyz', { headers: AS_ADMIN });
  const controllers = await start('kube-controller-manager', CONTROLLERS_ENDPOINT, {
    ...tls,
    kubeconfig: statePath('kubeconfig'),
    'bind-address': '127.0.0.1',
    'leader-elect': 'false',
    'root-ca-file': statePath('ca.crt'),
    'service-account-private-key-file': SIGNING_KEY,
    // The default is a folder that it would create on the machine.
    'flex-volume-plugin-dir': '/run/flex-volumes',
  }).ready('/healthz');
  return [etcd, api, controllers];
}

/** Returns while it is starting. */
export async function startScheduler(tools: string): Promise<Service> {
  const pair = await issueCertificate('kube-scheduler', ['127.0.0.1']);
  const args = flags({
    'tls-cert-file': pair.cert,
    'tls-private-key-file': pair.key,
    kubeconfig: statePath('kubeconfig'),
    'bind-address': '127.0.0.1',
    'leader-elect': 'false',
  });
  const scheduler = new Service(
    'kube-scheduler',
    SCHEDULER_ENDPOINT,
    join(tools, 'bin/kube-scheduler'),
    args,
  );
  scheduler.readyLater('/readyz');
  return scheduler;
}

let client: ApiClient | undefined;

export function readFromCluster<T>(path: string): Promise<T> {
  client ??= new ApiClient({
    name: "the sandbox's cluster",
    url: CLUSTER_ENDPOINT,
    headers: AS_ADMIN,
    tls: { ca: readFileSync(statePath('ca.crt')) },
    ifRefused: 'start the sandbox again',
  });
  return client.json<T>('GET', path);
}

/** Calls back whenever a list may have changed. The API ends every watch in time, and it is then begun again. */
export function watchCluster(path: string, onChange: () => void): void {
  const options = { headers: AS_ADMIN, ca: readFileSync(statePath('ca.crt')) };
  get(`${CLUSTER_ENDPOINT}${path}?watch=true`, options, (events) => {
    events.on('data', onChange);
    onChange();
  })
    .on('error', () => undefined)
    .on('close', () => setTimeout(() => watchCluster(path, onChange), REWATCH_MS));
}
