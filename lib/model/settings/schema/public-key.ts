import type { TextRule } from './fields';

/** Says whether the fields that follow the type in a key's wire format are whole. */
type FieldCheck = (fields: readonly Buffer[]) => boolean;

const ed25519: FieldCheck = (fields) => fields.length === 1 && fields[0]?.length === 32;
const rsa: FieldCheck = (fields) => fields.length === 2 && (fields[1]?.length ?? 0) >= 128;

function ecdsa(curve: string, pointBytes: number): FieldCheck {
  return (fields) => fields.length === 2 && String(fields[0]) === curve && fields[1]?.length === pointBytes;
}

/** A hardware key has one more field, its application. */
function onSecurityKey(check: FieldCheck): FieldCheck {
  return (fields) => check(fields.slice(0, -1));
}

// ssh2's parser would do, but it is slow to load and knows no hardware keys.
const KEY_TYPES = new Map<string, FieldCheck>([
  ['ssh-ed25519', ed25519],
  ['ssh-rsa', rsa],
  ['ecdsa-sha2-nistp256', ecdsa('nistp256', 65)],
  ['ecdsa-sha2-nistp384', ecdsa('nistp384', 97)],
  ['ecdsa-sha2-nistp521', ecdsa('nistp521', 133)],
  ['sk-ssh-ed25519@openssh.com', onSecurityKey(ed25519)],
  ['sk-ecdsa-sha2-nistp256@openssh.com', onSecurityKey(ecdsa('nistp256', 65))],
]);

/** One line of a .pub file, reduced to `type base64`. What is refused may be a secret, so it is never shown. */
export const publicKey: TextRule = (typed) => {
  const refuse = (message: string, mend: string): ReturnType<TextRule> => ({ message, mend, secret: true });
  if (/[\r\n]/.test(typed.trim())) return refuse('A key takes one line.', 'Make each key its own entry.');

  const words = typed.trim().split(/\s+/);
  const [type = '', base64 = ''] = words;
  const isWhole = KEY_TYPES.get(type);
  if (!isWhole) {
    return words.some((word) => KEY_TYPES.has(word))
      ? refuse('A key takes no options.', 'Remove what comes before its type.')
      : refuse('Not an OpenSSH public key.', 'Paste the line in a .pub file: "ssh-ed25519 AAAA...".');
  }
  const [innerType, ...fields] = wireFields(base64);
  if (String(innerType) === type && isWhole(fields)) return `${type} ${base64}`;
  return refuse(`This ${type} key is damaged or cut short.`, 'Paste the whole line in its .pub file again.');
};

/** Splits a key into its length-prefixed fields (RFC 4251). A malformed key has none. */
function wireFields(base64: string): Buffer[] {
  let rest = Buffer.from(base64, 'base64');
  if (rest.toString('base64') !== base64) return [];
  const fields: Buffer[] = [];
  while (rest.length > 0) {
    const end = rest.length < 4 ? Infinity : 4 + rest.readUInt32BE();
    if (end > rest.length) return [];
    fields.push(rest.subarray(4, end));
    rest = rest.subarray(end);
  }
  return fields;
}
