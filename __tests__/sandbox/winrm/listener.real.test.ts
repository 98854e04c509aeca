import { spawn } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { run, waitFor } from '../../../sandbox/run';
import { toolPath } from '../../../sandbox/toolchain';
import { scratchFolder } from '../../support/folders';
import { type Kdc, startKdc } from '../../support/kdc';
import { startWinrm, type Winrm } from '../../support/winrm';

const NAME = 'win1.lab.test';
const OTHER_NAME = 'win2.lab.test';
const ACCOUNT = { user: 'alice', password: 'a colon: and a pound £' };

const folder = scratchFolder();
let kdc: Kdc;
let http: Winrm;
let https: Winrm;

beforeAll(async () => {
  kdc = await startKdc(folder);
  await kdc.addUser('alice', ACCOUNT.password);
  await kdc.addUser('bob', ACCOUNT.password);
  // With the other name's key at hand, only the listener's own check can refuse a ticket for it.
  const keytab = await kdc.addServiceKeytab(`HTTP/${NAME}`, `WSMAN/${NAME}`, `HTTP/${OTHER_NAME}`);
  http = await startWinrm(folder, { name: NAME, ...ACCOUNT, keytab });
  https = await startWinrm(folder, { name: NAME, ...ACCOUNT, keytab, https: true });
});
afterAll(() => Promise.all([http?.stop(), https?.stop(), kdc?.stop()]));

const ntlm = () => ({
  ansible_connection: 'winrm',
  ansible_host: '127.0.0.1',
  ansible_port: http.port,
  ansible_user: ACCOUNT.user,
  ansible_password: ACCOUNT.password,
  ansible_winrm_scheme: 'http',
  ansible_winrm_transport: 'ntlm',
});

// Over HTTPS, because Debian's pykerberos is too old to encrypt messages.
const kerberos = () => ({
  ...ntlm(),
  ansible_port: https.port,
  ansible_user: `alice@${kdc.realm}`,
  ansible_winrm_scheme: 'https',
  ansible_winrm_server_cert_validation: 'ignore',
  ansible_winrm_transport: 'kerberos',
  ansible_winrm_kerberos_hostname_override: NAME,
  ansible_winrm_kinit_env_vars: ['KRB5_CONFIG'],
});

/** Runs an Ansible program for one host with these variables, and returns all that it printed. */
async function ansible(variables: object, command: string[]): Promise<string> {
  const home = mkdtempSync(join(folder, 'ansible-'));
  const inventory = join(home, 'inventory.json');
  writeFileSync(inventory, JSON.stringify({ all: { hosts: { node: variables } } }));
  const child = spawn(toolPath('in-job-image'), [...command, '-i', inventory], {
    env: { PATH: process.env.PATH, HOME: home, LC_ALL: 'C.UTF-8', KRB5_CONFIG: kdc.config },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 30_000,
  });
  return (await Promise.all([text(child.stdout), text(child.stderr)])).join('');
}

const raw = (variables: object, command: string) =>
  ansible(variables, ['ansible', 'node', '-m', 'raw', '-a', command]);

/** `reason` is the listener's own, which shows that the command failed for the cause under test. */
async function expectRefusal(listener: Winrm, variables: object, error: string, reason: string) {
  const [commands, { length }] = [listener.commands(), listener.output()];
  expect(await raw(variables, 'hostname')).toMatch(new RegExp(`UNREACHABLE.*${error}`, 's'));
  await waitFor('the reason', 2_000, () => listener.output().length > length);
  expect(listener.output().slice(length)).toContain(reason);
  expect(listener.output()).not.toContain(ACCOUNT.password);
  expect(listener.commands()).toEqual(commands);
}

const REJECTED = 'credentials were rejected';

describe('NTLM', () => {
  test("a playbook's raw tasks are answered and logged", async () => {
    const commands = ['Get-Date', 'Write-Output "<é & ü>"'];
    const playbook = join(folder, 'playbook.json');
    const tasks = commands.map((command) => ({ raw: command }));
    writeFileSync(playbook, JSON.stringify([{ hosts: 'node', gather_facts: false, tasks }]));

    const output = await ansible(ntlm(), ['ansible-playbook', '-v', playbook]);

    expect(output).toContain(`"stdout_lines": ["${NAME} ran: Get-Date"]`);
    expect(output).toMatch(/ok=2 .*unreachable=0 +failed=0/);
    const caller = { name: NAME, user: 'alice', mechanism: 'ntlm', service: null, peer: '127.0.0.1' };
    expect(http.commands().slice(-2)).toEqual(commands.map((command) => ({ ...caller, command })));
  });

  test.each([
    ['a wrong password', { ansible_password: 'wrong' }, REJECTED, 'Invalid NTLM response'],
    ['another user', { ansible_user: 'bob' }, REJECTED, 'matching credential'],
    ['Basic', { ansible_winrm_transport: 'basic' }, REJECTED, 'only Negotiate'],
    ['an unencrypted message', { ansible_winrm_message_encryption: 'never' }, 'Code 500', 'not encrypted'],
  ])('%s is refused', (_, change, error, reason) =>
    expectRefusal(http, { ...ntlm(), ...change }, error, reason),
  );
});

describe('Kerberos', () => {
  test("a ticket from Ansible's own kinit is accepted", async () => {
    const output = await raw(kerberos(), 'whoami');

    expect(output).toContain(`rc=0 >>\n${NAME} ran: whoami`);
    expect(https.commands().at(-1)).toMatchObject({
      user: 'alice@LAB.TEST',
      mechanism: 'kerberos',
      service: `HTTP/${NAME}@LAB.TEST`,
      command: 'whoami',
    });
  });

  test('over HTTP, messages are encrypted with the keys of the ticket', async () => {
    const script = [join(__dirname, 'encrypt_with_kerberos.py'), `http://127.0.0.1:${http.port}/wsman`];
    const env = { ...process.env, KRB5_CONFIG: kdc.config, WINRM_PASSWORD: ACCOUNT.password };

    const output = await run(toolPath('in-job-image'), ['python3', ...script, 'alice', NAME], { env });

    expect(output).toBe(`${NAME} ran: ver\r\n`);
    expect(http.commands().at(-1)).toMatchObject({ service: `WSMAN/${NAME}@LAB.TEST`, command: 'ver' });
  });

  test.each([
    ['for another name', { ansible_winrm_kerberos_hostname_override: OTHER_NAME }, `for HTTP/${OTHER_NAME}`],
    ['of another user', { ansible_user: 'bob@LAB.TEST' }, 'bob@LAB.TEST has no access'],
  ])('a ticket %s is refused', (_, change, reason) =>
    expectRefusal(https, { ...kerberos(), ...change }, REJECTED, reason),
  );
});

test('a shell refuses unknown actions, and ids that are not its own or have ended', async () => {
  const script = [join(__dirname, 'misuse_shell.py'), `http://127.0.0.1:${http.port}/wsman`, ACCOUNT.user];
  const env = { ...process.env, WINRM_PASSWORD: ACCOUNT.password };

  expect(JSON.parse(await run(toolPath('in-job-image'), ['python3', ...script], { env }))).toEqual({
    'unknown action': 'a:ActionNotSupported',
    'unknown resource': 'a:DestinationUnreachable',
    'bad encoding': 'w:InvalidParameter',
    input: 'accepted',
    'last input': 'accepted',
    'input after the last': 'w:InvalidParameter',
    'output from another shell': 'w:InvalidParameter',
    terminate: 'accepted',
    'output after terminate': 'w:InvalidParameter',
    delete: 'accepted',
    'command after delete': 'w:InvalidSelectors',
  });
});

test('a keytab that cannot be used stops the listener from starting', async () => {
  const start = startWinrm(folder, { name: NAME, ...ACCOUNT, keytab: join(folder, 'missing') });
  await expect(start).rejects.toThrow('is not a usable keytab');
});
