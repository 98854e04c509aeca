/** Loads a seeded sample of PFX files in the programs that must be able to read them. */
import { execFileSync, spawnSync } from 'node:child_process';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { answerQuery } from '../../../../lib/clients/pfx';
import { commonName } from '../../../../lib/clients/pfx/certificate';
import { toolPath } from '../../../../sandbox/toolchain';
import { derivedKey, pemOf } from './helpers';

interface Sample {
  readonly base64: string;
  readonly thumbprint: string;
  readonly name: Readonly<Record<string, string>>;
}

const OIDS: Record<string, string> = {
  C: '2.5.4.6',
  ST: '2.5.4.8',
  L: '2.5.4.7',
  O: '2.5.4.10',
  OU: '2.5.4.11',
  CN: '2.5.4.3',
};

const text = (maxLength: number): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom(...'aZ9 _*,+="\\<#;&éßЖ運😀'), minLength: 1, maxLength, size: 'max' });

const queries = (keys: readonly string[]): fc.Arbitrary<Record<string, string>> =>
  fc.record(
    {
      fqdn: fc.oneof(fc.domain(), fc.stringMatching(/^[a-z_ü]{60,63}\.[a-z0-9-]{4,63}\.example$/)),
      key_pem: fc.constantFrom(...keys),
      serial: fc.oneof(
        fc.uuid(),
        fc.stringMatching(/^(00|0000|7f|80|8000|ff)[0-9a-f]{28,30}$/),
        fc.constantFrom('0', '00', '80', 'F'.repeat(41)),
      ),
      not_before: fc
        .date({ min: new Date('1999-01-01'), max: new Date('2060-01-01'), noInvalidDate: true })
        .map((date) => date.toISOString()),
      days: fc.integer({ min: 1, max: 36_500 }).map(String),
      C: fc.constantFrom('US', 'DE', 'JP'),
      ST: text(128),
      L: text(128),
      O: text(64),
      OU: text(64),
    },
    { requiredKeys: ['fqdn', 'key_pem', 'serial', 'not_before'] },
  );

function makeSamples(count: number): Promise<Sample[]> {
  const keys = ['a', 'b', 'c', 'd'].map((seed, index) =>
    pemOf(derivedKey(seed), index % 2 ? 'pkcs1' : 'pkcs8'),
  );
  return Promise.all(
    fc.sample(queries(keys), { seed: 10933, numRuns: count }).map(async (query) => {
      const { pfx_base64: base64, thumbprint } = await answerQuery(JSON.stringify(query));
      const subject = Object.fromEntries(Object.entries(query).filter(([key]) => key in OIDS));
      return { base64, thumbprint, name: { ...subject, CN: commonName(query.fqdn) } };
    }),
  );
}

function expectOpenSslToRead({ base64, thumbprint, name }: Sample): void {
  const { status, stdout, stderr } = spawnSync('openssl', ['pkcs12', '-passin', 'pass:', '-noenc', '-info'], {
    input: Buffer.from(base64, 'base64'),
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({
    status: 0,
    stderr: expect.stringMatching(/MAC: sha1.*3-KeyTripleDES/s),
  });
  const certificate = new X509Certificate(stdout);
  expect(certificate.fingerprint.replaceAll(':', '')).toBe(thumbprint);
  expect(certificate.checkPrivateKey(createPrivateKey(stdout))).toBe(true);
  expect(certificate.verify(certificate.publicKey)).toBe(true);
  expect(certificate.serialNumber).toMatch(/^(?!00)[0-7][0-9A-F]{31}$/);
  expect({ ...certificate.toLegacyObject().subject }).toEqual(name);
}

export function testReaders(count: number, timeoutMs?: number): void {
  let samples: Sample[];
  beforeAll(async () => {
    samples = await makeSamples(count);
  }, timeoutMs);

  test('the sample has shortened names and non-ASCII subjects', () => {
    expect(samples.some(({ name }) => /^.{55}-[0-9a-f]{8}$/u.test(name.CN))).toBe(true);
    expect(samples.some(({ name }) => name.O?.includes('😀'))).toBe(true);
  });

  test(
    `OpenSSL 3 reads ${count} files without -legacy`,
    () => {
      expect(execFileSync('openssl', ['version'], { encoding: 'utf8' })).toMatch(/^OpenSSL 3/);
      samples.forEach(expectOpenSslToRead);
    },
    timeoutMs,
  );

  test(
    `.NET reads ${count} files with a null password`,
    () => {
      const output = execFileSync(
        toolPath('pwsh'),
        ['-NoProfile', '-File', join(__dirname, 'read-pfx.ps1')],
        {
          input: JSON.stringify(samples.map(({ base64 }) => base64)),
          env: {
            ...process.env,
            POWERSHELL_TELEMETRY_OPTOUT: '1',
            POWERSHELL_UPDATECHECK: 'Off',
            DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
          },
          encoding: 'utf8',
          maxBuffer: Infinity,
        },
      );
      expect(JSON.parse(output)).toEqual(
        samples.map(({ thumbprint, name }) => ({
          thumbprint,
          hasPrivateKey: true,
          verifies: true,
          subject: Object.fromEntries(Object.entries(name).map(([key, value]) => [OIDS[key], value])),
        })),
      );
    },
    timeoutMs,
  );
}
