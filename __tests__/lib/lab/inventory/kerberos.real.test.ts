import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inventoryYaml } from '../../../../lib/lab/inventory/format';
import { tenantInventory } from '../../../../lib/lab/inventory/tenant';
import { podContents } from '../../../../lib/operations/container-groups/pod-contents';
import { runInPod } from '../../../../sandbox/loopback/pod';
import { freePort, startSshds } from '../../../../sandbox/loopback/sshd';
import { toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { startKdc } from '../../../support/kdc';
import { labOf } from '../../../support/plans';
import { startWinrm } from '../../../support/winrm';
import { existing, hoplab, WINDOWS_LOOP, writeState } from '../access/support';

const PASSWORD = "it's {{ no template }} ";
const NAMES = ['win1', 'win2'];
const folder = scratchFolder();
const home = join(folder, "it's a {{ home }}");
const [playbook, trusted] = [join(folder, 'loop.yml'), join(folder, 'trusted.pem')];
// Only 5986 means HTTPS, so each listener has a loopback address of its own.
const addressOf = (index) => `127.59.${process.pid % 250}.${index + 1}`;
let kdc, sshds, listeners, lab;

beforeAll(async () => {
  // In turn, so that a failure leaves no server that nothing stops.
  kdc = await startKdc(folder);
  sshds = await startSshds(folder, 'host', 3);
  await kdc.addUser('alice', PASSWORD);
  const keytab = await kdc.addServiceKeytab(...NAMES.map((name) => `HTTP/${name}.lab.test`));
  listeners = await Promise.all(
    NAMES.map((name, index) =>
      startWinrm(folder, {
        name: `${name}.lab.test`,
        listen: `${addressOf(index)}:5986`,
        user: 'alice',
        password: PASSWORD,
        https: true,
        keytab,
      }),
    ),
  );
  const windows = NAMES.map((name, index) => [
    name,
    { os: 'windows', address: addressOf(index), winrmPort: 5986, kerberosName: `${name}.lab.test` },
  ]);
  lab = labOf({
    kerberos: {
      realm: kdc.realm,
      kdc: `127.0.0.1:${kdc.port}`,
      user: 'alice',
      password: { variable: 'PASSWORD' },
    },
    tenants: {
      a: {
        slot: 13,
        jumphosts: [existing(sshds[0]), existing(sshds[1])],
        nodes: { web1: existing(sshds[2], 'sshPort'), ...Object.fromEntries(windows) },
      },
    },
  });
  writeState(home, lab);
  writeFileSync(playbook, WINDOWS_LOOP);
  writeFileSync(trusted, listeners.map(({ certificate }) => certificate).join(''));
});
afterAll(() => Promise.all([kdc, sshds, listeners].flat().map((server) => server?.stop())));

async function expectEachReachedOnce(play) {
  const before = listeners.map((listener) => listener.commands().length);
  const { code, stdout, stderr } = await play();
  expect({ code, output: stdout + stderr }).toEqual({ code: 0, output: expect.stringMatching(/ok=2 /) });
  expect(listeners.map((listener, index) => listener.commands().slice(before[index]))).toEqual(
    NAMES.map((name) => [
      expect.objectContaining({
        command: `echo ${name}.a`,
        user: 'alice@LAB.TEST',
        service: `HTTP/${name}.lab.test@LAB.TEST`,
      }),
    ]),
  );
}

test('on a workstation, a loop reaches each Windows host once, with a ticket for its own name', async () => {
  const { stdout, stderr } = await hoplab(home, ['inventory', 'dev', 'a'], { PASSWORD });
  expect(stderr).toContain('hoplab tunnel dev a');
  expect(stdout).not.toContain('no template');
  writeFileSync(join(folder, 'hosts.yml'), stdout);
  const ansible = [toolPath('in-job-image'), 'ansible-playbook', '-i', join(folder, 'hosts.yml'), playbook];
  await expectEachReachedOnce(() =>
    hoplab(home, ['tunnel', 'dev', 'a', '--', ...ansible], { REQUESTS_CA_BUNDLE: trusted, HOME: '/root' }),
  );
});

describe('in a job pod', () => {
  async function job(...command) {
    const { plan } = lab.manifest;
    const [socks, port] = await Promise.all([freePort(), freePort()]);
    const contents = podContents(lab, plan.tenants.a);
    const [inventory, password] = [join(folder, 'job.yml'), join(folder, 'password.json')];
    const wanted = tenantInventory(plan, 'a', socks);
    writeFileSync(inventory, inventoryYaml(wanted));
    // In place of the machine credential.
    writeFileSync(password, JSON.stringify({ ansible_winrm_password: { __ansible_unsafe: PASSWORD } }));
    const pod = { ...contents, kerberos: { ...contents.kerberos, port }, socks: `127.0.0.1:${socks}` };
    return runInPod(folder, pod, [...command, '-i', inventory, '-e', `@${password}`]);
  }

  test('it does the same, and the Linux host is entered with its own key', () =>
    expectEachReachedOnce(() => job('env', `REQUESTS_CA_BUNDLE=${trusted}`, 'ansible-playbook', playbook)));

  test('a certificate that is not trusted is refused', async () => {
    const { stdout } = await job('ansible', 'win1.a', '-m', 'raw', '-a', 'hostname');
    expect(stdout).toMatch(/UNREACHABLE[^]*CERTIFICATE_VERIFY_FAILED/);
  });
});
