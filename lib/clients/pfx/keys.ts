/** RSA keys. Node makes and parses them, many times faster than forge. No message quotes one. */
import { createPrivateKey, generateKeyPair, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../base/errors';
import { tidyPem } from '../../base/sources';
import { readTextFile } from '../../base/text-file';
import { MAX_KEY_BITS } from '../../model/settings/pfx-limits';

const BITS = 2048;

export async function newKey(): Promise<KeyObject> {
  return (await promisify(generateKeyPair)('rsa', { modulusLength: BITS })).privateKey;
}

/** `name` says in messages where the key came from. */
export function parseKey(pem: string, name: string): KeyObject {
  if (/BEGIN ENCRYPTED|Proc-Type: *4,ENCRYPTED/.test(pem)) {
    throw new InputError(`${name} is encrypted. Give a key with no passphrase.`);
  }
  let key: KeyObject;
  try {
    key = createPrivateKey(tidyPem(pem));
  } catch {
    throw new InputError(`${name} is not a private key in PEM form (PKCS#1 or PKCS#8).`);
  }
  if (key.asymmetricKeyType !== 'rsa') {
    throw new InputError(`${name} is of type ${key.asymmetricKeyType}, and a Tentacle needs RSA.`);
  }
  const bits = key.asymmetricKeyDetails?.modulusLength ?? 0;
  if (bits < BITS) throw new InputError(`${name} has ${bits} bits, and needs at least ${BITS}.`);
  if (bits > MAX_KEY_BITS)
    throw new InputError(`${name} has ${bits} bits, and may have at most ${MAX_KEY_BITS}.`);
  return key;
}

export function readKey(path: string): KeyObject {
  let pem: string;
  try {
    pem = readTextFile(path, { pipe: true });
  } catch (error) {
    // What was given as a path may be the key itself.
    const shown = /^[\w./ -]{1,200}$/.test(path) && !path.includes('-----') ? ` ${path}` : '';
    throw new InputError(`key_file${shown} cannot be read (${messageOf(error)}).`);
  }
  return parseKey(pem, 'key_file');
}
