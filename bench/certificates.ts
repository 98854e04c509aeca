import { execFileSync } from 'node:child_process';
import { compare, type Comparison, hoplab, inScratchFolder, NODES } from './compare';

const OPENSSL = `for n in $(seq ${NODES}); do
  openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj "/CN=node$n.example.com" -keyout key -out cert 2>/dev/null
  openssl pkcs12 -export -inkey key -in cert -passout pass: | openssl base64
done`;

/** One call of `hoplab pfx` against an openssl pipeline for each node. Both make a new key for each. */
export function benchCertificates(): Promise<Comparison> {
  const nodes = Object.fromEntries(
    Array.from({ length: NODES }, (_, n) => [n, { fqdn: `node${n}.example.com` }]),
  );
  const input = JSON.stringify({ nodes: JSON.stringify(nodes) });
  return inScratchFolder(async (cwd) => ({
    title: `Making ${NODES} certificates`,
    target: 1,
    ...(await compare(
      3,
      () => hoplab(['pfx'], { input }),
      () => execFileSync('sh', ['-ec', OPENSSL], { cwd }),
    )),
  }));
}
