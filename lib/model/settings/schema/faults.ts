/** What is wrong with a value, and how to mend it. */
export interface Fault {
  readonly message: string;
  readonly mend: string;
  /** The value may be a secret, so it is not shown. */
  readonly secret?: boolean;
  /** The fault is in the key, not in its value. */
  readonly inKey?: boolean;
}

export const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File/;

export const PRIVATE_KEY_FAULT: Fault = {
  message: 'This is a private key, which must not be in this file.',
  mend: 'Use the line in its .pub file, and replace the key if this file has been shared.',
  secret: true,
};

const API_KEY = /\bAPI-[A-Z0-9]{16,}\b/;

const API_KEY_FAULT: Fault = {
  message: 'This holds an Octopus API key, which must not be in this file.',
  mend: 'Remove it, and replace the key if this file has been shared.',
  secret: true,
};

/** The fault of a text that holds a secret which can be told by its form. */
export function secretFault(text: string): Fault | undefined {
  if (PRIVATE_KEY.test(text)) return PRIVATE_KEY_FAULT;
  return API_KEY.test(text) ? API_KEY_FAULT : undefined;
}
