import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTER_ENDPOINT, INTERNET } from '../addresses';
import { statePath } from '../state';
import { issueCertificate } from './certificates';
import { Service } from './service';

const ETCD_ENDPOINT = 'http://127.0.0.1:2379';
const CONTROLLERS_ENDPOINT = 'https://127.0.0.1:10257';
const TOKEN_FILE = '/run/cluster-tokens.csv';
const SIGNING_KEY = '/run/service-accounts.key';

function flags(values: Record<string, string>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

function writeCredentials(token: string): void {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(SIGNING_KEY, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(TOKEN_FILE, `${token},admin,admin,system:masters\n`);
  const ca = readFileSync(statePath('ca.crt'), 'base64');
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'sandbox', cluster: { server: CLUSTER_ENDPOINT, 'certificate-authority-data': ca } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: 'admin' } }],
    'current-context': 'sandbox',
  };
  writeFileSync(statePath('kubeconfig'), JSON.stringify(kubeconfig, null, 2), { mode: 0o600 });
}

/** A Kubernetes control plane. It has no node, so no pod runs. */
export async function startCluster(tools: string): Promise<Service[]> {
  const start = (name: string, endpoint: string, settings: Record<string, string>): Service =>
    new Service(name, endpoint, join(tools, 'bin', name), flags(settings));
  const token = randomUUID();
  writeCredentials(token);
  const pair = await issueCertificate('cluster', [INTERNET.cluster, '127.0.0.1']);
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
  }).ready('/readyz', { headers: { authorization: `Bearer ${token}` } });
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
