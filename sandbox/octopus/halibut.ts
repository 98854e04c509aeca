// Stands in for Halibut, the mutual TLS between Octopus and a Tentacle, and is not compatible with it.
// Over plain TCP, in lines of JSON, each side shows its certificate and signs the other's challenge.
// That keeps what matters here: both pin a thumbprint, and both must hold the key.
// The other half is tentacle/halibut.py.
import { generateKeyPair, randomBytes, sign, verify, X509Certificate } from 'node:crypto';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import forge from 'node-forge';
import * as z from 'zod';

export interface Identity {
  readonly key: string;
  readonly certificate: X509Certificate;
}

export interface Peer {
  readonly thumbprint: string;
  readonly subscription?: string | null;
}

const ANSWER_TIMEOUT_MS = 5000;

const hello = z.object({
  certificate: z.base64(),
  challenge: z.string(),
  subscription: z.string().nullish(),
});
const proof = z.object({ signature: z.base64() });

export const thumbprintOf = (certificate: X509Certificate): string =>
  certificate.fingerprint.replaceAll(':', '');

/** As in Octopus, the certificate that Tentacles trust is not the one of the web site. */
export async function createIdentity(): Promise<Identity> {
  const { publicKey, privateKey } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const draft = forge.pki.createCertificate();
  const name = [{ name: 'commonName', value: 'Octopus Portal' }];
  draft.publicKey = forge.pki.publicKeyFromPem(publicKey);
  draft.serialNumber = '01';
  draft.validity.notAfter = new Date(Date.now() + 365 * 86_400_000);
  draft.setSubject(name);
  draft.setIssuer(name);
  draft.sign(forge.pki.privateKeyFromPem(privateKey), forge.md.sha256.create());
  return { key: privateKey, certificate: new X509Certificate(forge.pki.certificateToPem(draft)) };
}

/** One connection with a Tentacle, whichever side opened it. */
export class Channel {
  private readonly lines: AsyncIterator<string>;
  private failure = 'the other side closed the connection';

  constructor(readonly socket: Socket) {
    const reader = createInterface({ input: socket, crlfDelay: Infinity });
    this.lines = reader[Symbol.asyncIterator]();
    reader.on('error', () => undefined);
    socket.on('error', (error) => (this.failure = error.message)).on('close', () => reader.close());
  }

  /** Asks the HTTP proxy at the other end for a tunnel. */
  async tunnel(target: string): Promise<void> {
    this.socket.write(`CONNECT ${target} HTTP/1.0\r\nHost: ${target}\r\n\r\n`);
    const status = await this.readLine();
    if (!/^HTTP\/1\.[01] 200\b/.test(status)) throw new Error(`the proxy answered ${status}`);
    while ((await this.readLine()) !== '');
  }

  async handshake(identity: Identity, trusts: (thumbprint: string) => boolean): Promise<Peer> {
    const challenge = randomBytes(16).toString('hex');
    this.send({ certificate: identity.certificate.raw.toString('base64'), challenge });
    const theirs = hello.parse(JSON.parse(await this.readLine()));
    const certificate = new X509Certificate(Buffer.from(theirs.certificate, 'base64'));
    const thumbprint = thumbprintOf(certificate);
    if (!trusts(thumbprint))
      throw new Error(`the Tentacle presented the unexpected thumbprint ${thumbprint}`);
    this.send({
      signature: sign('sha256', Buffer.from(`server ${theirs.challenge}`), identity.key).toString('base64'),
    });
    const signature = Buffer.from(proof.parse(JSON.parse(await this.readLine())).signature, 'base64');
    if (!verify('sha256', Buffer.from(`tentacle ${challenge}`), certificate.publicKey, signature)) {
      throw new Error('the Tentacle does not hold the key of its certificate');
    }
    return { thumbprint, subscription: theirs.subscription };
  }

  async askHealth(): Promise<void> {
    this.send('health');
    if ((await this.readLine()) !== '"healthy"') throw new Error('the Tentacle gave a strange answer');
  }

  private send(message: unknown): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  private async readLine(): Promise<string> {
    const deadline = setTimeout(() => this.socket.destroy(new Error('no answer in time')), ANSWER_TIMEOUT_MS);
    try {
      const line = await this.lines.next();
      if (line.done) throw new Error(this.failure);
      return line.value;
    } finally {
      clearTimeout(deadline);
    }
  }
}
