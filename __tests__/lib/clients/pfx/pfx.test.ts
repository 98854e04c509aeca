import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../../../lib/base/errors';
import { answerQuery } from '../../../../lib/clients/pfx';
import { commonName, DAY_MS } from '../../../../lib/clients/pfx/certificate';
import { parseSerial } from '../../../../lib/clients/pfx/values';
import { certificateIn, derivedKey, pemOf } from './helpers';

const key = derivedKey('frozen');
const key_pem = pemOf(key);
const identity = {
  fqdn: 'web1.org1.dev.lab.internal',
  serial: 'f47ac10b-58cc-4372-a567-0e02b2c3d479',
  not_before: '2026-01-02T03:04:05Z',
};
const subject = { C: 'DE', ST: 'Bayern', L: 'München', O: 'Müller & Söhne', OU: '運用' };
const FROZEN = 'A7E0AC8D6B08958F2B8DA6912485867B31C84C45';

const ask = (query: unknown): Promise<Record<string, string>> => answerQuery(JSON.stringify(query));
const batch = (nodes: unknown, shared = {}): object => ({ ...shared, nodes: JSON.stringify(nodes) });

// A change here would give every enrolled node a new identity.
test.each([
  ['a PKCS#8 key', {}, FROZEN],
  ['a PKCS#1 key', { key_pem: pemOf(key, 'pkcs1') }, FROZEN],
  ['another spelling of the time', { not_before: '2026-01-02T04:04:05.9+01:00' }, FROZEN],
  [
    'a long name, a short serial and an end after 2049',
    { fqdn: 'x'.repeat(70), serial: '0', days: '36500' },
    '5A50023EF1F0BD625C1AABAC849292F6CF93C0B9',
  ],
])('the thumbprint is frozen, with %s', async (_, change, thumbprint) => {
  expect(await ask({ ...identity, ...subject, key_pem, ...change })).toEqual({
    pfx_base64: expect.any(String),
    thumbprint,
  });
});

test('by default the key is new, and the certificate lasts 3650 days from a day ago', async () => {
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2030-05-02T10:00:00Z'));
  const certificate = certificateIn(
    (await ask({ fqdn: 'a.example', key_pem: '', O: '' }).finally(() => clock.mockRestore())).pfx_base64,
  );
  const [from, to] = [certificate.validFrom, certificate.validTo].map(Date.parse);
  expect(certificate.subject).toBe('CN=a.example');
  expect(certificate.publicKey.asymmetricKeyDetails?.modulusLength).toBe(2048);
  expect(from).toBe(Date.parse('2030-05-01T10:00:00Z'));
  expect(to - from).toBe(3650 * DAY_MS);
});

test('a batch gives each node what the single form would, and a key of its own if it has none', async () => {
  const result = await ask(batch({ 'o/a': { ...identity, key_pem }, b: identity, c: identity }, subject));
  expect(Object.keys(result)).toEqual(
    ['o/a', 'b', 'c'].flatMap((id) => [`${id}:pfx_base64`, `${id}:thumbprint`]),
  );
  expect(result['o/a:thumbprint']).toBe(FROZEN);
  expect(result['b:thumbprint']).not.toBe(result['c:thumbprint']);
});

test('a key file serves the nodes that have no key, and is not read for none', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'hoplab-pfx-'));
  const key_file = join(folder, 'octopus.key');
  writeFileSync(key_file, key_pem);
  const nodes = { a: { ...identity, key_pem: '' }, b: { ...identity, key_pem: pemOf(derivedKey('own')) } };
  const result = await ask(batch(nodes, { ...subject, key_file })).finally(() =>
    rmSync(folder, { recursive: true }),
  );
  expect(result['a:thumbprint']).toBe(FROZEN);
  expect(result['b:thumbprint']).not.toBe(FROZEN);
  expect(await ask(batch({}, { key_file }))).toEqual({});
});

test('long names that differ only at the end keep different common names', () => {
  const name = 'x'.repeat(64);
  expect(commonName(name)).toBe(name);
  expect(commonName(`${name}a`)).toMatch(/^x{55}-[0-9a-f]{8}$/);
  expect(commonName(`${name}a`)).not.toBe(commonName(`${name}b`));
});

test.each([
  ['ABC', `01${'0'.repeat(27)}abc`],
  [`80${'0'.repeat(30)}`, `01${'0'.repeat(30)}`],
  [identity.serial, '747ac10b58cc4372a5670e02b2c3d479'],
  ['f'.repeat(40), expect.stringMatching(/^[0-7][0-9a-f]{31}$/)],
])('normalises the serial %s', (typed, serial) => {
  expect(parseSerial(typed, 'serial')).toEqual(serial);
});

const encrypted = (type: 'pkcs1' | 'pkcs8'): string =>
  key.export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'secret' }).toString();
const hugeKey = createPrivateKey({
  format: 'jwk',
  key: { ...key.export({ format: 'jwk' }), n: Buffer.alloc(2049, 255).toString('base64url') },
});
const keyLine = key_pem.split('\n')[2];
const single = (change: object): object => ({ ...identity, key_pem, ...change });

test.each<[string, unknown]>([
  ['must be a JSON object', [key_pem]],
  ['Unknown key "CN"', single({ CN: 'a' })],
  ['Unknown key "..."', single({ [key_pem]: '' })],
  ['days must be a string', single({ days: 1 })],
  ['days must be a whole number', single({ days: '0' })],
  ['fqdn is required', {}],
  ['fqdn holds a control character', single({ fqdn: `${keyLine}\n` })],
  ['two letters', single({ C: 'USA' })],
  ['O is over 64', single({ O: 'x'.repeat(65) })],
  ['serial is over 256', single({ serial: 'a'.repeat(257) })],
  ['not_before is over 64', single({ not_before: `2026-01-02T03:04:05.${'0'.repeat(64)}Z` })],
  ['seal_key is over 4096', single({ seal_key: 'x'.repeat(4097) })],
  ['key_file is over 4096', { ...identity, key_file: 'x'.repeat(4097) }],
  ['key_pem is over 65536', single({ key_pem: key_pem.padEnd(65_537) })],
  ['at most 16384', single({ key_pem: pemOf(hugeKey) })],
  ['An id in nodes is over 253', batch({ ['x'.repeat(254)]: identity }, { key_pem })],
  ['nodes has 1001 entries', batch({ ...Array(1001).fill({}) })],
  ['hex digits or a UUID', single({ serial: '-1' })],
  ['RFC 3339', single({ not_before: '2026-02-30T00:00:00Z' })],
  ['RFC 3339', single({ not_before: '2026-02-03' })],
  ['RFC 3339', single({ not_before: '2026-13-03T00:00:00Z' })],
  ['is encrypted', single({ key_pem: encrypted('pkcs1') })],
  ['is encrypted', single({ key_pem: encrypted('pkcs8') })],
  ['needs RSA', single({ key_pem: pemOf(generateKeyPairSync('ed25519').privateKey) })],
  ['1024 bits', single({ key_pem: pemOf(generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey) })],
  ['not a private key', single({ key_pem: key_pem.slice(0, 400) })],
  ['not both', single({ key_file: 'k' })],
  ['key_file absent.key cannot be read', { ...identity, key_file: 'absent.key' }],
  ['key_file cannot be read', { ...identity, key_file: key_pem }],
  ['nodes is not JSON', { nodes: keyLine }],
  ['Unknown key "fqdn"', batch({}, identity)],
  ['nodes["a"] must be a JSON object', batch({ a: null })],
  ['nodes["a"].fqdn is required', batch({ a: {} })],
])('refuses in one line, quoting no key: %s', async (words, query) => {
  const error = (await ask(query).catch((thrown: unknown) => thrown)) as Error;
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(words);
  expect(error.message).not.toMatch(/\n|BEGIN/);
  expect(error.message).not.toContain(keyLine.slice(0, 8));
});
