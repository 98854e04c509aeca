import { utils } from 'ssh2';
import { publicKey } from '../../../../../lib/model/settings/schema/public-key';
import { MINIMAL, problemsIn } from '../../../environment/helpers';

const pair = utils.generateKeyPairSync('ecdsa', { bits: 256 });
const ed25519 = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI' + 'A'.repeat(43);

test.each([ed25519, pair.public, utils.generateKeyPairSync('rsa', { bits: 2048 }).public])(
  'accepts key %# and drops its comment',
  (key) => {
    expect(publicKey(`${key} me at home\n`)).toBe(key);
  },
);

test.each([
  ['with options', `no-pty ${ed25519}`, 'no options'],
  ['cut short', ed25519.slice(0, -4), 'damaged'],
  ['of another type than it says', ed25519.replace('ssh-ed25519', 'ssh-rsa'), 'damaged'],
  ['of two lines', `${ed25519}\n${ed25519}`, 'one line'],
  ['that is a path', '~/.ssh/id_ed25519.pub', 'Not an OpenSSH public key'],
])('refuses a key %s', (_case, key, words) => {
  expect(publicKey(key)).toMatchObject({ message: expect.stringContaining(words), secret: true });
});

test.each([
  ['quoted', `operatorKeys: [${JSON.stringify(pair.private)}]`],
  ['unindented', `operatorKeys:\n  - ${pair.private}`],
  ['under a misspelt key', `operatorKey: ${JSON.stringify(pair.private)}`],
])('refuses a private key, %s, without showing it', (_case, text) => {
  const report = JSON.stringify(problemsIn(MINIMAL + text));
  expect(report).toContain('This is a private key');
  expect(report).not.toContain(pair.private.split('\n')[1].slice(0, 20));
});
