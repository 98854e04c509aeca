import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { toolPath } from '../../../../../../sandbox/toolchain';

export const AWKWARD = `it's ‘a’ “b” "c" $(exit 9) $env:X \`n %PATH% & | </powershell> \${x} %{y} \\ é 日本 😀`;
export const PRIVATE = ['/inheritance:r', '/grant:r', '*S-1-5-32-544:F', '*S-1-5-18:F'];
export const HOSTS_FILE = 'Windows/System32/drivers/etc/hosts';
const STAND_INS = `. '${join(__dirname, 'windows.ps1')}'`;

/** A folder that plays a Windows node, and an SshConnection whose commands run in it under pwsh. */
export function machineIn(parent, settings = {}) {
  const root = fs.mkdtempSync(join(parent, 'a node '));
  const path = (name) => join(root, name);
  const read = (name) => fs.readFileSync(path(name), 'utf8');
  const write = (name, text) => {
    fs.mkdirSync(dirname(path(name)), { recursive: true });
    fs.writeFileSync(path(name), text);
  };
  const state = () => JSON.parse(read('machine.json'));
  const calls = (name?) =>
    read('calls')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((call) => name === undefined || call[0] === name);

  write('calls', '');
  write(HOSTS_FILE, '# localhost name resolution is handled within DNS itself.\r\n');
  write('bin/powershell.exe', `#!/bin/sh\nexec '${toolPath('pwsh')}' "$@"\n`);
  fs.chmodSync(path('bin/powershell.exe'), 0o755);
  const winrm = { AllowUnencrypted: 'true', Auth: { Basic: 'true' } };
  const blank = { users: {}, firewall: {}, registry: {}, listeners: {}, services: { sshd: {}, WinRM: {} } };
  write('machine.json', JSON.stringify({ ...blank, winrm, ...settings }));
  const env = {
    PATH: `${path('bin')}:${process.env.PATH}`,
    HOME: parent,
    MACHINE: root,
    NODE: process.execPath,
    SystemDrive: root,
    SystemRoot: path('Windows'),
    ProgramData: path('ProgramData'),
    ProgramFiles: path('Program Files'),
    COMPUTERNAME: 'EC2AMAZ-TEST',
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  };

  const pwsh = (command, { stdin = '', onLine = undefined } = {}) =>
    new Promise((resolve, reject) => {
      const child = spawn(toolPath('pwsh'), ['-NoProfile', '-NonInteractive', '-Command', command], { env });
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr']) {
        createInterface({ input: child[name] }).on('line', (line) => {
          output[name] += `${line}\n`;
          onLine?.(line);
        });
      }
      child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
      child.stdin.end(stdin);
    });

  const commands = [];
  const node = {
    target: { name: 'org1/win1' },
    exec(command, options) {
      commands.push(command);
      // cmd.exe acts on a percent sign even between quotes.
      const text = /^powershell\.exe (?:-\w+ )+"([^"%]*)"$/.exec(command)?.[1];
      if (text === undefined) throw new Error(`cmd.exe would change this: ${command}`);
      if (/[^\n -~]/.test(options.stdin)) throw new Error('stdin is not ASCII');
      return pwsh(`${STAND_INS}; ${text}`, options);
    },
  };

  return {
    node,
    pwsh,
    path,
    read,
    write,
    state,
    calls,
    has: (name) => fs.existsSync(path(name)),
    forgetCalls: () => write('calls', ''),
    commandLines: () => [...commands, ...calls().flat()].join('\n'),
    boot(userData) {
      write('user-data.ps1', /^<powershell>(.*?)<\/powershell>\n$/s.exec(userData)[1]);
      return pwsh(`${STAND_INS}; & '${path('user-data.ps1')}'`);
    },
    /** The last ACL that the file got before it moved into place, after its size at that time. */
    aclOf(name) {
      const all = calls();
      const moved = all.findLastIndex((call) => call[0] === 'move' && call[2] === path(name));
      const [, size, , ...acl] = all
        .slice(0, moved)
        .findLast((call) => call[0] === 'icacls' && call[2] === all[moved][1]);
      return [size, ...acl];
    },
  };
}
