import { createHash, type KeyObject } from 'node:crypto';
import type { pki } from 'node-forge';
import { InputError } from '../../base/errors';
import { type CertificateSettings, derOf, makeCertificate } from './certificate';
import { forge } from './forge';

/** The password is empty, so stretching it protects nothing. Not 1, which DER would have us leave out. */
const ITERATIONS = 2;

/** The version and the eight numbers of a PKCS#1 key with two primes. */
const KEY_FIELDS = 9;

export interface Pfx {
  /** Differs on each call, as the salts are random. */
  readonly base64: string;
  /** The certificate's SHA-1, in upper case as Octopus compares it. */
  readonly thumbprint: string;
}

export async function makePfx(settings: CertificateSettings, key: KeyObject): Promise<Pfx> {
  const forgeKey = toForgeKey(key);
  const certificate = await makeCertificate(settings, key, forgeKey);
  // Windows Server 2016 reads no AES. A null password would leave the key bag unencrypted.
  const pfx = forge.pkcs12.toPkcs12Asn1(forgeKey, certificate, '', {
    algorithm: '3des',
    count: ITERATIONS,
    useMac: true,
  });
  const der = derOf(forge.pki.certificateToAsn1(certificate));
  return {
    base64: derOf(pfx).toString('base64'),
    thumbprint: createHash('sha1').update(der).digest('hex').toUpperCase(),
  };
}

function toForgeKey(key: KeyObject): pki.rsa.PrivateKey {
  const pkcs1 = forge.asn1.fromDer(key.export({ type: 'pkcs1', format: 'der' }).toString('binary'));
  // Forge would silently drop the further primes.
  if (pkcs1.value.length > KEY_FIELDS)
    throw new InputError('An RSA key has more than two primes, which Windows cannot read.');
  return forge.pki.privateKeyFromAsn1(pkcs1);
}
