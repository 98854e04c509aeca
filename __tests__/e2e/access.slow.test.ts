import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeKey } from '../../sandbox/loopback/sshd';
import { job, makeProject, MINUTES, succeeds, useSandbox } from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet');

const project = makeProject('dev');
const { on } = project;
const own = makeKey(project.cwd, 'own');
const settings = {
  region: 'us-east-1',
  allowFrom: ['198.51.100.7'],
  mirror: { packages: 'tree' },
  cluster: { egressFrom: '198.51.100.20' },
  awx: { url: 'https://awx.example.com' },
  tenants: {
    org1: { slot: 1, jumphosts: 2, user: 'one', nodes: { web1: { sshPort: 2222 } } },
    org2: { slot: 2, user: 'two', authorizedKeys: own.publicKey.trim(), nodes: { db1: {} } },
  },
};
const copyFromMirror = () => {
  writeFileSync(join(project.cwd, 'hosts.yml'), succeeds(project.hoplab('inventory', 'dev')).stdout);
  const task = { synchronize: 'src=/opt/files/jdk.rpm dest=/tmp/jdk.rpm', delegate_to: 'mirror' };
  const playbook = project.playbook([{ hosts: 'org1:org2', gather_facts: false, tasks: [task] }]);
  return project.exec(['in-job-image', 'ansible-playbook', '-i', 'hosts.yml', playbook]);
};

test("synchronize, delegated to the mirror, copies a file to two tenants' nodes in one play", () => {
  project.write(settings);
  expect(succeeds(project.deploy({ stacks: 'dev_lab' })).output).toMatch(
    /ok +mirror: login, boot, reaches nodes, no shortcut/,
  );
  on('mirror', 'command -v tree; mkdir /opt/files; echo jdk >/opt/files/jdk.rpm');
  succeeds(copyFromMirror());
  const copies = ['org1/web1', 'org2/db1'].map((id) => on(id, 'stat -c %U /tmp/jdk.rpm; cat /tmp/jdk.rpm'));
  expect(copies).toEqual(['one\njdk\n', 'two\njdk\n']);
});

test("the mirror checks a node's host key, though synchronize asks it not to, and verify sees the fault", () => {
  on('mirror', "sed -i '/^db1/{s/.*//}; /^web1/{p; s/^web1.org1/db1.org2/}' /etc/ssh/ssh_known_hosts");
  expect(copyFromMirror().output).toMatch(/fatal: \[db1\.org2 -> mirror[^]*Host key verification failed/);
  expect(project.verify().failures).toEqual([
    expect.stringMatching(/^mirror: reaches nodes: org2\/db1: .*IDENTIFICATION HAS CHANGED/),
  ]);
  succeeds(project.hoplab('configure', 'dev'));
});

test("no tenant's key logs in to the mirror, even from the operator's address", () => {
  const { manifest, secrets } = project.lab();
  const login = (id) => {
    writeFileSync(join(project.cwd, 'key'), secrets.privateKeys[id], { mode: 0o600 });
    const config = succeeds(project.hoplab('ssh-config', 'dev')).stdout.replace(
      /^ *(IdentityFile|Control\w+) .*\n/gm,
      '',
    );
    writeFileSync(join(project.cwd, 'config'), config);
    return project.exec([
      'ssh',
      '-F',
      'config',
      '-o',
      'BatchMode=yes',
      '-i',
      'key',
      manifest.plan.hosts.mirror.fqdn,
      'true',
    ]).status;
  };
  expect(['operator', 'machine/org1', 'jump/org2'].map(login)).toEqual([0, 255, 255]);
});

describe("with org2's hosts as another tenant's existing ones", () => {
  const withExisting = (nodeKeyId) => {
    const { instances, publicKeys } = project.lab().manifest;
    const login = { key: { variable: 'OWN_KEY' }, passphrase: { variable: 'OWN_PASSPHRASE' } };
    const hop = {
      address: instances['org2/hop1'].publicAddress,
      user: 'jump',
      hostKey: publicKeys['host/org2/hop1'],
      ...login,
    };
    const old = {
      address: instances['org2/db1'].address,
      user: 'two',
      hostKey: publicKeys[nodeKeyId],
      ...login,
    };
    project.write({
      ...settings,
      // The sandbox's public addresses, so that the existing hop admits the lab's.
      allowFrom: [...settings.allowFrom, '203.0.113.0/24'],
      tenants: {
        ...settings.tenants,
        guest: { slot: 3, organization: 'Default', jumphosts: [{}, hop], nodes: { old } },
      },
    });
  };
  beforeAll(() => {
    succeeds(project.exec(['ssh-keygen', '-p', '-P', '', '-N', 'open sesame', '-f', own.file]));
    Object.assign(process.env, { OWN_KEY: own.file, OWN_PASSPHRASE: 'open sesame' });
  });

  test('a chain of both kinds is verified, and works in a job pod, the tunnel and ssh', async () => {
    withExisting('host/org2/db1');
    const { output } = succeeds(project.deploy());
    expect(output).toMatch(/ok +guest\/hop2: login[^]*ok +guest\/old: login/);
    expect(output).not.toMatch(/open sesame|PRIVATE KEY/);
    expect(await job('dev--guest', '--module', 'command', '--args', 'hostname')).toMatchObject({
      status: 'successful',
      output: expect.stringMatching(/old\.guest \| CHANGED.*\s+db1/),
    });
    expect(project.ssh('guest/old', 'id -un').stdout).toBe('two\n');
    const target = `telnet://${project.lab().manifest.instances['org2/db1'].address}:22`;
    const script = `curl -sm 2 -x socks5h://$HOPLAB_SOCKS ${target} </dev/null; exit 7`;
    expect(project.hoplab('tunnel', 'dev', 'guest', '--', 'sh', '-c', script)).toMatchObject({
      status: 7,
      stdout: expect.stringMatching(/^SSH-2/),
    });
  });

  test('a wrong host key fails the deploy, and removing the tenant leaves the existing hosts be', () => {
    withExisting('host/org1/web1');
    expect(project.deploy({ stacks: 'dev_lab' }).output).toMatch(
      /guest\/old: .*it presented SHA256:[^]*ask its owner/,
    );
    project.write(settings);
    succeeds(project.deploy());
    expect(on('org2/db1', 'cat /tmp/jdk.rpm')).toBe('jdk\n');
  });
});
