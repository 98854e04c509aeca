import { createHash } from 'node:crypto';

/** The binary form of an OpenSSH public key line, as a server presents it. */
export function keyBlob(publicKey: string): Buffer {
  return Buffer.from(publicKey.trim().split(/\s+/)[1] ?? '', 'base64');
}

/** As `ssh-keygen -l` prints it. */
export function fingerprint(blob: Buffer): string {
  return `SHA256:${createHash('sha256').update(blob).digest('base64').replace(/=+$/, '')}`;
}

/** Such as `ssh-ed25519`. A blob starts with it, behind four bytes of length. */
export function keyType(blob: Buffer): string {
  return blob.length < 4 ? '' : blob.toString('latin1', 4, 4 + blob.readUInt32BE());
}

/** The way back from `keyBlob`. */
export function keyLine(blob: Buffer): string {
  return `${keyType(blob)} ${blob.toString('base64')}`;
}
