import { InputError } from '../../base/errors';
import { describeSource, readContent, type Source } from '../../base/sources';
import { publicKey } from '../../model/settings/schema/public-key';

const WHAT = "The cluster's SSH key";

/** Public keys, one to a line. What is refused may be a secret, so it is never shown. */
export function readSshKey(source: Source): string {
  const text = readContent(source, WHAT, (value) => /^\s*(ssh|ecdsa|sk)-\S+\s|-----BEGIN |\n/.test(value));
  const refuse = (reason: string): never => {
    throw new InputError(`openshift.sshKey: ${describeSource(source)}: ${reason}`);
  };
  if (/PRIVATE KEY|^PuTTY-User-Key/.test(text)) refuse('This is a private key. Give its .pub file.');
  const keys = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const key = publicKey(line);
      return typeof key === 'string' ? key : refuse(`${key.message} ${key.mend}`);
    });
  return keys.length > 0 ? keys.join('\n') : refuse('There is no key in it. Give a .pub file.');
}
