import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { windows } from '../../../../../lib/hosts/systems/windows';
import { windowsUserData } from '../../../../../lib/hosts/systems/windows/user-data';
import { scratchFolder } from '../../../../support/folders';
import { AWKWARD, machineIn, PRIVATE } from './support/machine';

const folder = scratchFolder();
const HOST = { sshPort: 2222, image: { id: 'ami-0123' }, bootCommands: [] };
const KEYS = {
  firstBootPrivateBase64: Buffer.from('first\nboot\n').toString('base64'),
  firstBootPublic: 'ssh-ed25519 FIRST\n',
  operatorPublic: 'ssh-ed25519 OPERATOR\n',
};

test('user data is frozen, because a change to it replaces every running node', () => {
  expect(createHash('sha256').update(windowsUserData(HOST, KEYS)).digest('hex').slice(0, 16)).toBe(
    '22ca1e13061848f1',
  );
  expect(windowsUserData({ ...HOST, image: { id: 'ami-0456' } }, KEYS)).not.toBe(windowsUserData(HOST, KEYS));
});

test('the keys are the only text in it that Terraform acts on, and no command ends its tags', () => {
  const text = windowsUserData(
    { ...HOST, bootCommands: [AWKWARD] },
    { ...KEYS, operatorPublic: '${a.b} $&' },
  );
  expect(text.match(/'?[$%]\{.*/g)).toEqual(["'${a.b} $&'"]);
  expect(text.match(/<.*/g)).toEqual(['<powershell>', '</powershell>']);
  expect(text.length).toBeLessThan(5000);
});

test('every script parses, is ASCII, and has no operator that came with PowerShell 7', async () => {
  const { stdout, stderr } = await machineIn(folder).pwsh(`
    $newer = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket'
    foreach ($file in Get-ChildItem '${join(__dirname, '../../../../../lib/hosts/systems/windows/scripts')}') {
      $tokens = $errors = $null
      $tree = [Management.Automation.Language.Parser]::ParseFile($file.FullName, [ref] $tokens, [ref] $errors)
      $faults = @($errors) + @($tokens | Where-Object { "$($_.Kind)" -in $newer })
      if ($faults -or $tree.Extent.Text -cmatch '[^\\s!-~]') { "$($file.Name): $faults" } else { 'ok' }
    }`);
  expect(stdout + stderr).toMatch(/^(ok\n)+$/);
});

test('the first boot lets only the operator in, and then runs the boot commands', async () => {
  const machine = machineIn(folder);
  machine.write('ProgramData/ssh/ssh_host_rsa_key', "the image's key");
  const command = `[IO.File]::WriteAllText("$env:SystemDrive/said", @'\n${AWKWARD}\n'@) # a comment`;
  await machine.boot(windowsUserData({ ...HOST, bootCommands: [command] }, KEYS));

  expect(await windows.bootFailure(machine.node, 1000)).toBeUndefined();
  expect(machine.read('said')).toBe(AWKWARD);
  expect(machine.read('ProgramData/ssh/ssh_host_ed25519_key')).toBe('first\nboot\n');
  expect(machine.aclOf('ProgramData/ssh/ssh_host_ed25519_key')).toEqual(['0 bytes', ...PRIVATE]);
  expect(machine.has('ProgramData/ssh/ssh_host_rsa_key')).toBe(false);
  expect(machine.read('ProgramData/ssh/hoplab/hoplab.boot')).toBe(KEYS.operatorPublic);
  const settings = machine.read('ProgramData/ssh/sshd_config');
  expect(settings.match(/^(Port|HostKey|Password|Match).*/gm)).toEqual([
    'Port 2222',
    'HostKey __PROGRAMDATA__/ssh/ssh_host_ed25519_key',
    'PasswordAuthentication no',
  ]);
  const { users, firewall, services } = machine.state();
  expect(users.hoplab).toMatchObject({ admin: true, password: expect.stringMatching(/^.{48}$/) });
  expect(firewall).toEqual({ 'hoplab-ssh': 'Allow Inbound TCP 2222 Any' });
  expect(services.sshd).toEqual({ startup: 'Automatic', running: true });
});

test.each([
  [
    'a program',
    `sh -c 'echo no such thing >&2; exit 3'`,
    /no such thing\nboot command 1 ended with exit code 3$/,
  ],
  [
    'a cmdlet',
    `Get-Item /no-such-thing; 'went on'`,
    /no-such-thing.*boot command 1 ended with exit code 1$/s,
  ],
])('%s that fails ends the boot, and is reported with its output', async (_, command, report) => {
  const machine = machineIn(folder);
  const bootCommands = [command, 'New-Item "$env:SystemDrive/later"'];
  await machine.boot(windowsUserData({ ...HOST, bootCommands }, KEYS));
  const failure = await windows.bootFailure(machine.node, 60_000);
  expect(failure).toMatch(/^the first boot failed\n/);
  expect(failure).toMatch(report);
  expect(machine.has('later')).toBe(false);
});

test('a boot that never ends is reported', async () => {
  expect(await windows.bootFailure(machineIn(folder).node, 0)).toBe(
    'the first boot has not finished after 0 s',
  );
});
