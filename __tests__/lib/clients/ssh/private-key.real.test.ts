import { execFileSync } from 'node:child_process';
import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { utils } from 'ssh2';
import { keyBlob } from '../../../../lib/clients/ssh/keys';
import { unlockKey } from '../../../../lib/clients/ssh/private-key';
import { toolPath } from '../../../../sandbox/toolchain';
import { inHome, refusal, useScratchHome, write } from '../openssh-files/scratch-home';

useScratchHome();
const keygen = (...args) => execFileSync(toolPath('ssh-keygen'), args, { encoding: 'utf8', stdio: 'pipe' });

function made(flags, passphrase) {
  keygen(...flags.split(' '), '-a', '1', '-N', passphrase, '-f', inHome('key'));
  return readFileSync(inHome('key'), 'utf8');
}

/** Checks that ssh2 signs with the key and that OpenSSH reads it, and returns its public half. */
function publicHalf(unlocked) {
  expect(unlocked).toMatch(/^-----BEGIN OPENSSH PRIVATE KEY-----\n[^\r]+-----\n$/);
  const key = utils.parseKey(unlocked);
  const line = keygen('-y', '-f', write('unlocked', unlocked));
  expect(utils.parseKey(line).verify('text', key.sign('text'))).toBe(true);
  return keyBlob(line);
}

test.each([
  ['-t ed25519', ''],
  ['-t ed25519', 'sésame'],
  ['-t ecdsa -b 521 -Z aes256-cbc', 'sesame'],
  ['-t ecdsa -b 384 -m PEM', ''],
  ['-t ecdsa -m PKCS8', 'sesame'],
  ['-t rsa -b 1024', 'sesame'],
  ['-t rsa -b 1024 -m PEM', 'sésame'],
  ['-t rsa -b 1024 -m PKCS8', ''],
])('ssh-keygen %s, passphrase "%s", saved on Windows', (flags, passphrase) => {
  const text = `\uFEFF${made(flags, passphrase).replaceAll('\n', '\r\n')}`;
  expect(publicHalf(unlockKey(text, passphrase || 'not needed', 'It'))).toEqual(
    keyBlob(readFileSync(inHome('key.pub'), 'utf8')),
  );
  if (!passphrase) return;
  expect(refusal(() => unlockKey(text, undefined, 'It'))).toBe('It has a passphrase, and none was given.');
  expect(refusal(() => unlockKey(text, 'wrong', 'It'))).toBe('It does not open with the passphrase given.');
});

// Converters that treat these bytes as numbers drop or add a leading zero.
test.each([
  ['secret', 0x00],
  ['secret', 0xff],
  ['public', 0x00],
  ['public', 0xff],
])('an Ed25519 key whose %s half starts with %i', (half, byte) => {
  const prefix = generateKeyPairSync('ed25519')
    .privateKey.export({ format: 'der', type: 'pkcs8' })
    .subarray(0, -32);
  let key, halves;
  do {
    const secret = randomBytes(32);
    key = createPrivateKey({ key: Buffer.concat([prefix, secret]), format: 'der', type: 'pkcs8' });
    halves = { secret, public: createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-32) };
  } while (halves[half][0] !== byte);
  const unlocked = unlockKey(key.export({ format: 'pem', type: 'pkcs8' }), undefined, 'It');
  expect(publicHalf(unlocked).subarray(-32)).toEqual(halves.public);

  keygen('-p', '-a', '1', '-N', 'sesame', '-f', inHome('unlocked'));
  const again = unlockKey(readFileSync(inHome('unlocked'), 'utf8'), 'sesame', 'It');
  expect(publicHalf(again).subarray(-32)).toEqual(halves.public);
});

test('a cipher that cannot be read is not taken for a wrong passphrase', () => {
  const text = made('-t ed25519 -Z chacha20-poly1305@openssh.com', 'sesame');
  expect(refusal(() => unlockKey(text, 'sesame', 'It'))).toContain('ssh-keygen -p -Z aes256-ctr');
});
