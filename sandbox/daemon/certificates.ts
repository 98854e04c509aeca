import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { run } from '../run';
import { statePath } from '../state';

/** Paths of PEM files, or from `issueTls` their contents. */
export interface KeyPair {
  readonly key: string;
  readonly cert: string;
}

const CA_KEY = '/run/ca.key';

async function request(
  pair: KeyPair,
  name: string,
  extensions: string[],
  signer: string[],
): Promise<KeyPair> {
  await run('openssl', [
    ...'req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365'.split(' '),
    ...['-subj', `/CN=${name}`, '-keyout', pair.key, '-out', pair.cert, ...signer],
    ...extensions.flatMap((extension) => ['-addext', extension]),
  ]);
  return pair;
}

/** A new authority for each run. Its key is never outside the sandbox's memory. */
export async function createAuthority(): Promise<void> {
  const extensions = [
    'basicConstraints=critical,CA:TRUE',
    'keyUsage=critical,keyCertSign',
    'subjectKeyIdentifier=hash',
  ];
  await request({ key: CA_KEY, cert: statePath('ca.crt') }, 'hoplab sandbox CA', extensions, []);
}

function issue(name: string, extensions: readonly string[]): Promise<KeyPair> {
  const pair = { key: `/run/${name}.key`, cert: `/run/${name}.crt` };
  const signer = ['-CA', statePath('ca.crt'), '-CAkey', CA_KEY];
  return request(pair, name, [...extensions, 'authorityKeyIdentifier=keyid'], signer);
}

export function issueClientCertificate(client: string): Promise<KeyPair> {
  return issue(client, ['extendedKeyUsage=clientAuth']);
}

export function issueCertificate(server: string, hosts: readonly string[]): Promise<KeyPair> {
  return issue(server, [
    `subjectAltName=${hosts.map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`).join(',')}`,
    'extendedKeyUsage=serverAuth',
  ]);
}

/** For a server that runs in the daemon itself. */
export async function issueTls(server: string, hosts: readonly string[]): Promise<KeyPair> {
  const { key, cert } = await issueCertificate(server, hosts);
  return { key: await readFile(key, 'utf8'), cert: await readFile(cert, 'utf8') };
}
