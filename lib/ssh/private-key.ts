import { InputError } from '../errors';

/** A private key as people keep it, made into what `SshTarget` takes. `what` names it in errors. */
export function unlockKey(text: string, passphrase: string | undefined, what: string): string {
  if (passphrase !== undefined) throw new InputError(`${what} has a passphrase.`);
  return `${text.trim()}\n`;
}
