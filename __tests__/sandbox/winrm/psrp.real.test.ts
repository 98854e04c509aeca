import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshds } from '../../../sandbox/loopback/sshd';
import { toolPath } from '../../../sandbox/toolchain';
import { existing, hoplab, runAlone, writeState } from '../../lib/lab/access/support';
import { scratchFolder } from '../../support/folders';
import { labOf } from '../../support/plans';
import { startWinrm } from '../../support/winrm';

const PASSWORD = "it's {{ no template }}";
const folder = scratchFolder();
const [home, inventory, playbook] = ['home', 'hosts.yml', 'site.json'].map((name) => join(folder, name));
const env = {
  HOME: '/root',
  PYTHONPATH: process.env.PYPSRP ?? join(__dirname, 'stand-in'),
  PYTHONDONTWRITEBYTECODE: '1',
};
let sshds, listener;

beforeAll(async () => {
  [sshds, listener] = await Promise.all([
    startSshds(folder, 'hop', 2),
    startWinrm(folder, { name: 'win1.lab.test', user: 'alice', password: PASSWORD }),
  ]);
  const win1 = { os: 'windows', address: '127.0.0.1', winrmPort: listener.port, user: 'alice' };
  const jumphosts = sshds.map((sshd) => existing(sshd));
  writeState(
    home,
    labOf({ windowsConnection: 'psrp', tenants: { a: { slot: 14, jumphosts, nodes: { win1 } } } }),
  );
  writeFileSync(inventory, (await hoplab(home, ['inventory', 'dev', 'a'])).stdout);
  const tasks = ['Get-Date', 'Write-Output "<é>"'].map((raw) => ({ raw }));
  writeFileSync(playbook, JSON.stringify([{ hosts: 'windows', gather_facts: false, tasks }]));
});
afterAll(() => Promise.all([...sshds, listener].map((server) => server.stop())));

function play(password) {
  const variables = join(folder, 'password.json');
  writeFileSync(variables, JSON.stringify({ ansible_password: { __ansible_unsafe: password } }));
  return [
    toolPath('in-job-image'),
    'ansible-playbook',
    '-vvv',
    '-i',
    inventory,
    '-e',
    `@${variables}`,
    playbook,
  ];
}
const inTunnel = (command) => hoplab(home, ['tunnel', 'dev', 'a', '--', ...command], env);

test("Ansible's psrp plugin runs tasks with hoplab's inventory, through the tunnel, encrypted with NTLM", async () => {
  const { code, stdout, stderr } = await inTunnel(play(PASSWORD));
  expect({ code, output: stdout + stderr }).toEqual({
    code: 0,
    output: expect.stringMatching(/ESTABLISH PSRP CONNECTION[^]*win1\.lab\.test ran: Get-Date[^]*ok=2 /),
  });
  expect(listener.commands()).toMatchObject([
    { user: 'alice', mechanism: 'ntlm', command: expect.stringContaining('Get-Date') },
    { command: expect.stringContaining('Write-Output "<é>"') },
  ]);
});

test('a wrong password is refused', async () => {
  expect((await inTunnel(play('wrong'))).stdout).toMatch(/UNREACHABLE[^]*failed to authenticate/);
});

test('with no tunnel it does not call the node directly', async () => {
  expect((await runAlone(play(PASSWORD), env)).stdout).toMatch(/UNREACHABLE[^]*SOCKS/);
  expect(listener.commands()).toHaveLength(2);
});
