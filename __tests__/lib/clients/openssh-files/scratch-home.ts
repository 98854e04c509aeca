import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseKey } from 'sshpk';
import { InputError } from '../../../../lib/base/errors';

/** Gives each test an empty HOME, with no agent and no passphrase in the environment. */
export function useScratchHome() {
  const original = { ...process.env };
  beforeEach(() => {
    process.env = { ...original, HOME: mkdtempSync(join(tmpdir(), 'chains-')) };
    delete process.env.SSH_AUTH_SOCK;
    delete process.env.HOPLAB_KEY_PASSPHRASE;
  });
  afterEach(() => {
    rmSync(inHome(''), { recursive: true });
    process.env = { ...original };
  });
}

export const inHome = (name) => join(process.env.HOME, name);

export function write(name, content) {
  mkdirSync(dirname(inHome(name)), { recursive: true });
  writeFileSync(inHome(name), content, { mode: 0o600 });
  return inHome(name);
}

export function newKey(passphrase?) {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const encryption = passphrase ? { cipher: 'aes-256-cbc', passphrase } : {};
  return {
    text: privateKey.export({ format: 'pem', type: 'pkcs8', ...encryption }),
    line: publicLine(publicKey.export({ format: 'pem', type: 'spki' })),
  };
}

/** `type base64` of a public or private key. */
export const publicLine = (text) => parseKey(text, 'pem').toString('ssh').split(' ', 2).join(' ');

/** The message of the InputError that `action` must throw, with HOME as `~`. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.replaceAll(process.env.HOME, '~');
  }
  throw new Error('It was accepted.');
}

export const SAVED_AS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a byte order mark': (text) => `\uFEFF${text}`,
  'UTF-16': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  tabs: (text) => text.replace(/^( *\w+) /gm, '\t$1\t'),
};
