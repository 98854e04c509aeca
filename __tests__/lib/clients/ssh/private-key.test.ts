import { generateKeyPairSync } from 'node:crypto';
import { unlockKey } from '../../../../lib/clients/ssh/private-key';
import { newKey, publicLine, refusal } from '../openssh-files/scratch-home';

const { text, line } = newKey();
const openSsh = unlockKey(text, undefined, 'It');

/** The same key, relabelled with a type of the same length. */
function ofType(type) {
  const [begin, body, end] = openSsh.split(/(?<=-)\n|\n(?=-)/);
  const bytes = Buffer.from(body, 'base64').toString('latin1').replaceAll('ssh-ed25519', type);
  return [begin, Buffer.from(bytes, 'latin1').toString('base64'), end].join('\n');
}

test.each([
  ['indented', openSsh.replaceAll('\n', '\n    ')],
  ['on one line', openSsh.replaceAll('\n', ' ')],
  ['after a preamble', `Bag Attributes\n${text}`],
])('a key is read %s', (_, form) => {
  expect(publicLine(unlockKey(form, undefined, 'It'))).toBe(line);
});

test.each([
  ['a public key', line, 'is a public key'],
  ['a certificate', 'ssh-ed25519-cert-v01@openssh.com AAAAIHNz', 'is a certificate'],
  ['a hardware key', ofType('sk-ssh-ed25'), 'hardware token'],
  ['an unknown type', ofType('ssh-unknown'), 'not an Ed25519, ECDSA or RSA key'],
  [
    'Ed448',
    generateKeyPairSync('ed448').privateKey.export({ format: 'pem', type: 'pkcs8' }),
    'not an Ed25519',
  ],
  ["PuTTY's format", 'PuTTY-User-Key-File-3: ssh-ed25519', 'puttygen'],
  ['a key with a line lost', openSsh.split('\n').toSpliced(3, 1).join('\n'), 'not a whole private key'],
  ['a key cut short', openSsh.slice(0, 200), 'not a whole private key'],
  ['garbage', 'AAAA', 'not a whole private key'],
  ['nothing', '', 'not a whole private key'],
])('%s is refused in one line that quotes none of it', (_, input, message) => {
  const said = refusal(() => unlockKey(input, undefined, 'The key'));
  expect(said).toMatch(/^The key .*\.$/);
  expect(said).toContain(message);
  expect(said).not.toMatch(/AAAA|\w{20}/);
});
