import { createPrivateKey, type KeyObject } from 'node:crypto';
import type * as Sshpk from 'sshpk';
import { InputError } from '../../base/errors';
import { holdKeysIn, holdSecret } from '../../base/secrets';

/** A key whose private half cannot be had from its file, but which an ssh-agent may hold. */
export class LockedKeyError extends InputError {}

/** A key with a passphrase, when none was given. */
export class MissingPassphraseError extends LockedKeyError {}

const ARMOUR = /-----BEGIN ([A-Z ]*PRIVATE KEY)-----([^]*?)-----END \1-----/;
const PEM_HEADER = /(?:Proc-Type|DEK-Info): *\S+/g;
const CERTIFICATE = /-cert-v01@openssh\.com|BEGIN CERTIFICATE/;
const PUBLIC_KEY = /^\s*(ssh|ecdsa|sk)-\S+\s+AAAA|BEGIN [A-Z0-9 ]*PUBLIC KEY/;
const USABLE_TYPE = /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)$/;
const USABLE_CIPHER = /^(none|aes\d+-(ctr|cbc)|3des-cbc)$/;
const OPENSSH_MAGIC = 'openssh-key-v1\0';

// Most commands read no key, and should not pay for loading this.
// eslint-disable-next-line @typescript-eslint/no-require-imports
const sshpk = (): typeof Sshpk => require('sshpk') as typeof Sshpk;

/** A private key as people keep it, made into what `SshTarget` takes. `what` names it in errors. */
export function unlockKey(text: string, passphrase: string | undefined, what: string): string {
  holdSecret(passphrase);
  const key = openKey(text, passphrase, what);
  holdKeysIn(key);
  return key;
}

function openKey(text: string, passphrase: string | undefined, what: string): string {
  const [, label, body] = ARMOUR.exec(text) ?? [];
  if (label === undefined || body === undefined) throw notPrivateKey(text, what);
  const pem = rewrap(label, body);
  const inOpenSshFormat = label === 'OPENSSH PRIVATE KEY';
  const encrypted = inOpenSshFormat ? checkOpenSshHeader(body, what).encrypted : /ENCRYPTED[ \n]/.test(pem);
  if (encrypted && !passphrase) {
    throw new MissingPassphraseError(`${what} has a passphrase, and none was given.`);
  }
  try {
    if (!inOpenSshFormat)
      return fromNode(createPrivateKey({ key: pem, passphrase }), what).toString('openssh');
    const key = sshpk().parsePrivateKey(pem, 'pem', { passphrase });
    return encrypted ? key.toString('openssh') : pem;
  } catch (error) {
    // A library's own message is dropped, since it may quote what it read.
    if (error instanceof InputError) throw error;
    throw encrypted ? new LockedKeyError(`${what} does not open with the passphrase given.`) : damaged(what);
  }
}

/** A key that `unlockKey` takes, as a file that OpenSSH reads. It stays locked. */
export function tidyKey(text: string): string {
  const [, label = '', body = ''] = ARMOUR.exec(text) ?? [];
  return rewrap(label, body);
}

/** The line for authorized_keys, of what `unlockKey` returned. */
export function publicKeyOf(privateKey: string): string {
  return sshpk().parsePrivateKey(privateKey, 'pem').toPublic().toString('ssh').split(' ', 2).join(' ');
}

/** Undoes what editors and variables do to a key: CRLF, indentation, and line ends turned into spaces. */
function rewrap(label: string, body: string): string {
  const headers = body.match(PEM_HEADER);
  const base64 = body.replace(PEM_HEADER, '').replace(/\s/g, '');
  return [
    `-----BEGIN ${label}-----`,
    ...(headers ? [...headers, ''] : []),
    ...(base64.match(label.startsWith('OPENSSH') ? /.{1,70}/g : /.{1,64}/g) ?? []),
    `-----END ${label}-----\n`,
  ].join('\n');
}

/** The cipher and the key's type stand in the clear, so these faults are told apart from a wrong passphrase. */
function checkOpenSshHeader(body: string, what: string): { encrypted: boolean } {
  const bytes = Buffer.from(body, 'base64');
  if (bytes.toString('latin1', 0, OPENSSH_MAGIC.length) !== OPENSSH_MAGIC) throw damaged(what);
  let offset = OPENSSH_MAGIC.length;
  const field = (): string => {
    if (offset + 4 > bytes.length) throw damaged(what);
    const start = offset + 4;
    offset = start + bytes.readUInt32BE(offset);
    return bytes.toString('latin1', start, offset);
  };
  const [cipher] = [field(), field(), field()];
  offset += 8; // The number of keys, and the length of the public one.
  const type = field();
  if (type.startsWith('sk-')) {
    throw new InputError(`${what} lives on a hardware token, which hoplab cannot use. Give an ordinary key.`);
  }
  if (!USABLE_TYPE.test(type)) throw unusableType(what);
  if (!USABLE_CIPHER.test(cipher)) {
    throw new LockedKeyError(
      `${what} is encrypted with a cipher that hoplab cannot read. Change it with \`ssh-keygen -p -Z aes256-ctr\`.`,
    );
  }
  return { encrypted: cipher !== 'none' };
}

function fromNode(key: KeyObject, what: string): Sshpk.PrivateKey {
  const { asymmetricKeyType: type } = key;
  if (type === 'rsa' || type === 'ec') {
    return sshpk().parsePrivateKey(
      key.export({ format: 'pem', type: type === 'rsa' ? 'pkcs1' : 'sec1' }),
      'pem',
    );
  }
  if (type !== 'ed25519') throw unusableType(what);
  return sshpk().parsePrivateKey(key.export({ format: 'pem', type: 'pkcs8' }), 'pem');
}

function notPrivateKey(text: string, what: string): InputError {
  if (CERTIFICATE.test(text)) {
    return new InputError(`${what} is a certificate, which hoplab cannot use. Give a private key.`);
  }
  if (PUBLIC_KEY.test(text)) {
    return new LockedKeyError(`${what} is a public key. Give the private one, whose name has no .pub.`);
  }
  if (text.includes('PuTTY-User-Key-File')) {
    return new InputError(`${what} is in PuTTY's format. Convert it with \`puttygen -O private-openssh\`.`);
  }
  return damaged(what);
}

const damaged = (what: string): InputError =>
  new InputError(`${what} is not a whole private key in OpenSSH, PEM or PKCS#8 format.`);

const unusableType = (what: string): InputError =>
  new InputError(`${what} is not an Ed25519, ECDSA or RSA key. Make one with \`ssh-keygen -t ed25519\`.`);
