/**
 * A self-signed certificate with no extensions, like the one a Tentacle makes for itself. Octopus
 * pins its thumbprint, so the same settings must give the same bytes in every release.
 */
import { createHash, type KeyObject, sign } from 'node:crypto';
import { promisify } from 'node:util';
import type { asn1, pki } from 'node-forge';
import { MAX_LENGTHS } from '../../model/settings/pfx-limits';
import type { Subject } from '../../model/settings/types';
import { forge } from './forge';

export const DAY_MS = 86_400_000;

const SHA256_WITH_RSA = '1.2.840.113549.1.1.11';
const HASH_DIGITS = 8;

export interface CertificateSettings {
  readonly fqdn: string;
  readonly subject: Subject;
  /** Hex, as `parseSerial` returns it. */
  readonly serial: string;
  readonly notBefore: Date;
  readonly days: number;
}

/** `key` and `forgeKey` are the same key: Node signs with one, and forge encodes the other. */
export async function makeCertificate(
  { fqdn, subject, serial, notBefore, days }: CertificateSettings,
  key: KeyObject,
  forgeKey: pki.rsa.PrivateKey,
): Promise<pki.Certificate> {
  const certificate = forge.pki.createCertificate();
  certificate.publicKey = forge.pki.setRsaPublicKey(forgeKey.n, forgeKey.e);
  certificate.serialNumber = serial;
  certificate.validity = { notBefore, notAfter: new Date(notBefore.getTime() + days * DAY_MS) };
  const name = attributesOf({ ...subject, CN: commonName(fqdn) });
  certificate.setSubject(name);
  certificate.setIssuer(name);
  certificate.signatureOid = certificate.siginfo.algorithmOid = SHA256_WITH_RSA;

  // Forge has this function, but its types do not.
  const { getTBSCertificate } = forge.pki as unknown as {
    getTBSCertificate: (of: pki.Certificate) => asn1.Asn1;
  };
  certificate.tbsCertificate = getTBSCertificate(certificate);
  // Signing takes the longest, so a batch spreads it over Node's thread pool.
  const signature = await promisify(sign)('sha256', derOf(certificate.tbsCertificate), key);
  certificate.signature = signature.toString('binary');
  return certificate;
}

/** A name too long for CN loses its end to a hash of the whole. Octopus never reads it. */
export function commonName(fqdn: string): string {
  const characters = [...fqdn];
  if (characters.length <= MAX_LENGTHS.CN) return fqdn;
  const hash = createHash('sha256').update(fqdn).digest('hex').slice(0, HASH_DIGITS);
  return `${characters.slice(0, MAX_LENGTHS.CN - HASH_DIGITS - 1).join('')}-${hash}`;
}

export function derOf(value: asn1.Asn1): Buffer {
  return Buffer.from(forge.asn1.toDer(value).getBytes(), 'binary');
}

function attributesOf(name: Subject & { CN: string }): pki.CertificateField[] {
  const { PRINTABLESTRING, UTF8 } = forge.asn1.Type;
  return (['C', 'ST', 'L', 'O', 'OU', 'CN'] as const)
    .filter((shortName) => name[shortName])
    .map((shortName) => ({
      shortName,
      value: name[shortName],
      // Despite its name and type, this field takes a tag, not a class.
      valueTagClass: Number(shortName === 'C' ? PRINTABLESTRING : UTF8),
    }));
}
