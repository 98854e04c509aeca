import { checkPrimeSync, createHash, createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import forge from 'node-forge';

/** The same 2048-bit key for the same seed, so that no private key need be committed. */
export function derivedKey(seed: string): KeyObject {
  const e = 65537n;
  const [p, q] = ['p', 'q'].map((name) => {
    const hex = createHash('shake256', { outputLength: 128 }).update(`${seed}/${name}`).digest('hex');
    let candidate = BigInt(`0x${hex}`) | (3n << 1022n) | 1n;
    while (candidate % e === 1n || !checkPrimeSync(candidate)) candidate += 2n;
    return candidate;
  });
  const d = inverse(e, (p - 1n) * (q - 1n));
  const numbers = { n: p * q, e, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q, p) };
  const encoded = Object.entries(numbers).map(([name, number]) => {
    const hex = number.toString(16);
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url')];
  });
  return createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(encoded) } });
}

function inverse(value: bigint, modulus: bigint): bigint {
  let [a, b, x, y] = [value, modulus, 1n, 0n];
  while (b > 0n) [a, b, x, y] = [b, a % b, y, x - (a / b) * y];
  return (x + modulus) % modulus;
}

export function pemOf(key: KeyObject, type: 'pkcs1' | 'pkcs8' = 'pkcs8'): string {
  return key.export({ type, format: 'pem' }).toString();
}

export function certificateIn(base64: string): X509Certificate {
  const pfx = forge.pkcs12.pkcs12FromAsn1(forge.asn1.fromDer(forge.util.decode64(base64)), '');
  const [certificate] = pfx.safeContents.flatMap(({ safeBags }) =>
    safeBags.flatMap(({ cert }) => cert ?? []),
  );
  return new X509Certificate(forge.pki.certificateToPem(certificate));
}
