import { generateKeyPairSync } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { labWith, on } from '../support/enrolment';
import { makeProject, MINUTES, succeeds, useSandbox } from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('dev');
const keyFile = join(project.cwd, 'octopus.key');
const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
let deployed;

test('a Windows node is created with its bootstrap, is reported as not booted, and fails the deploy', () => {
  writeFileSync(keyFile, privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const lab = labWith({
    puppet: undefined,
    tenants: { a: { slot: 1, nodes: { web1: {}, win1: { os: 'windows', octopus: false } } } },
  });
  deployed = { ...lab, octopus: { ...lab.octopus, certificate: { keyFile: 'octopus.key' } } };
  project.write(deployed);
  const { status, output } = project.deploy({ stacks: 'dev_lab', env: { HOPLAB_BOOT_TIMEOUT: '30' } });
  expect(output).toMatch(/a\/web1: set up[^]*a\/win1: refused/);
  expect(status).not.toBe(0);

  const { manifest, secrets } = project.lab();
  const { id } = manifest.instances['a/win1'];
  const [{ UserData }] = project.aws([
    'ec2',
    'describeInstanceAttribute',
    { InstanceId: id, Attribute: 'userData' },
  ]);
  expect(atob(UserData.Value)).toMatch(/^<powershell>/);
  expect(atob(UserData.Value)).toContain(`'${btoa(secrets.privateKeys['first-boot/a/win1'])}'`);
  expect(JSON.parse(project.hoplab('sandbox', 'status', '--json').stdout).instances).toContainEqual(
    expect.objectContaining({ id, booted: false }),
  );
  expect(project.hoplab('password', 'dev', 'a').stdout).toMatch(/^\w{32}\n$/);
});

test("a key that the user supplies is the node's, and its loss does not block the destroy", () => {
  project.write({ ...deployed, tenants: { a: { slot: 1, nodes: { web1: {} } } } });
  succeeds(project.deploy({ stacks: 'dev_lab' }));
  const script =
    'base64 -d /etc/hoplab/tentacle.pfx.b64 | openssl pkcs12 -passin pass: -nokeys | openssl x509 -noout -pubkey';
  expect(on('a/web1', script)).toBe(publicKey.export({ type: 'spki', format: 'pem' }));

  rmSync(keyFile);
  expect(succeeds(project.destroy()).output).toContain('Octopus: deleted web1.a.dev.lab.internal');
});
