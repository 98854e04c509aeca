import type { Launch } from './launch';

/** The kubeconfig that AWX makes of a bearer token credential. */
export function kubeconfigOf(credential: Launch['cluster'], namespace: string): object {
  const { host: name, bearer_token: token, verify_ssl: verify = true, ssl_ca_cert: ca } = credential;
  // Without a CA, AWX checks nothing even when it is told to verify.
  const trust =
    verify && ca !== undefined
      ? { 'certificate-authority-data': Buffer.from(ca).toString('base64') }
      : { 'insecure-skip-tls-verify': true };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: name, ...trust } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  };
}
