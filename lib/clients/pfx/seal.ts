import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';

/*
 * Terraform cannot mark the result of an `external` data source as sensitive, so `terraform show` prints
 * it. A sealed PFX is of no use without a key that is marked.
 */

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

const keyFrom = (secret: string): Buffer => createHash('sha256').update(secret).digest();

export function seal(base64: string, secret: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, keyFrom(secret), iv);
  return Buffer.concat([iv, cipher.update(base64, 'base64'), cipher.final(), cipher.getAuthTag()]).toString(
    'base64',
  );
}

export function unseal(sealed: string, secret: string): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, keyFrom(secret), bytes.subarray(0, IV_BYTES));
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString(
    'base64',
  );
}
