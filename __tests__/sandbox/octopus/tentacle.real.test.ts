import { X509Certificate } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { thumbprintOf } from '../../../sandbox/octopus/halibut';
import { run } from '../../../sandbox/run';
import { scratchFolder } from '../../support/folders';
import { localCertificate } from '../../support/https';
import { LocalTentacle, unpackTentacle } from './tentacle';

const folder = scratchFolder();
let program: string;
let tentacle: LocalTentacle;

beforeAll(async () => (program = await unpackTentacle(folder)));
beforeEach(() => (tentacle = new LocalTentacle(program, folder)));

test.each([
  ['enrol', 2, 'not supported'],
  ['configure --colour red', 1, 'Unrecognized'],
  ['configure --instance other', 1, 'has not been configured'],
  ['configure --noListen yes', 100, 'True'],
  ['configure --port', 100, 'Missing required value'],
  ['import-certificate', 1, 'specify the certificate'],
  ['server-comms --style TentacleActive --host localhost', 1, 'Trust must be established'],
])('%s exits %i', (line, code, reason) => {
  const { status, stderr } = tentacle.attempt(line);
  expect([status, stderr]).toEqual([code, expect.stringContaining(reason)]);
});

test("a file's name decides how it is imported, and the key must be in it", async () => {
  const { key, cert } = localCertificate();
  const [pem, pfx] = [join(folder, 'pair.pem'), join(folder, 'made')];
  writeFileSync(pem, key + cert);
  const make = async (...flags: string[]) => {
    await run('openssl', ['pkcs12', '-export', '-in', pem, '-out', pfx, '-passout', 'pass:', ...flags]);
    return readFileSync(pfx);
  };
  const load = (name: string, content: Buffer | string) => {
    writeFileSync(join(folder, name), content);
    return tentacle.attempt(`import-certificate -f ${join(folder, name)}`).status;
  };
  const whole = await make();
  expect(load('text.PFX', whole.toString('base64'))).toBe(100);
  expect(load('keyless.txt', (await make('-nokeys')).toString('base64'))).toBe(100);
  expect(tentacle.must('show-thumbprint')).toBe('');
  expect([load('a.pfx', whole), load('a.bin', whole), load('a.txt', whole.toString('base64'))]).toEqual([
    0, 0, 0,
  ]);
  tentacle.must('new-certificate --if-blank');
  expect(tentacle.must('show-thumbprint')).toBe(thumbprintOf(new X509Certificate(cert)));
});

test('a subscription survives a second set-up, but not --reset-trust', () => {
  const poll = 'server-comms --style=TentacleActive --host=localhost';
  ['configure --trust AA', poll].forEach((line) => tentacle.must(line));
  const first = tentacle.subscription();
  expect(first).toMatch(/^poll:\/\/[a-z0-9]{20}\/$/);
  [`create-instance --config ${tentacle.config}`, 'configure --trust AA', poll].forEach((line) =>
    tentacle.must(line),
  );
  expect(tentacle.subscription()).toBe(first);
  ['configure --trust AA --reset-trust', poll].forEach((line) => tentacle.must(line));
  expect(tentacle.subscription()).not.toBe(first);
});

test('service acts in a fixed order, and can be installed twice', () => {
  expect(tentacle.must('service --start --install')).toBe('enable lab\nstart lab\n');
  expect(tentacle.must('service --install --restart')).toBe('restart lab\nenable lab\n');
  const unit = readFileSync(join(tentacle.etc, 'systemd/system/lab.service'), 'utf8');
  expect(unit).toContain('Tentacle run --instance=lab');
});
