import { existsSync } from 'node:fs';
import { chainFromEnvFile } from '../../../../lib/clients/openssh-files/env-file';
import { inHome, newKey, publicLine, refusal, SAVED_AS, useScratchHome, write } from './scratch-home';

useScratchHome();
const [usual, other, locked] = [newKey(), newKey(), newKey('hunter2 $x')];
beforeEach(() => write('.ssh/id_rsa', usual.text));

const read = (text) => chainFromEnvFile(write('env', text));
const hop = (lines) => read(`jh1_ip=a\n${lines}`).routes[0];

test.each(Object.keys(SAVED_AS))('a file saved with %s', (form) => {
  write('.ssh/known_hosts', SAVED_AS[form](`[10.0.0.1]:2222 ${other.line}\n`));
  const text = `#!/bin/sh\nset -a\nexport jh1_ip=10.0.0.1 # outer\nexport jh1_ssh_port=2222 jh1_socks_port=1234
jh2_ip="b"; jh2_ssh_user=bob\nexport jh2_ssh_host_key="${usual.line} note"\nexport jh3_ip=\nexport jh3_ssh_port=22\n`;
  expect(read(SAVED_AS[form](text))).toMatchObject({
    routes: [
      { name: 'jh1', via: undefined, address: '10.0.0.1', port: 2222, hostKeys: [other.line] },
      { name: 'jh2', via: 'jh1', address: 'b', port: 22, user: 'bob', hostKeys: [usual.line] },
    ],
    socks: '127.0.0.1:1234',
    warnings: [],
  });
});

test('a chain may be of any length', () => {
  const lines = Array.from({ length: 12 }, (_, index) => `jh${index + 1}_ip=h${index + 1}`);
  expect(read(lines.join('\n')).routes.at(-1)).toMatchObject({ address: 'h12', via: 'jh11' });
});

test.each([
  [`'a $b'"c\\"\\d"\\ e#f`, 'a $bc"\\d e#f'],
  ['$jh1_ip-${INHERITED}', 'a-kept'],
  ['"${NOT_SET:-x $jh1_ip}"', 'x a'],
  ['a\\\nb', 'ab'],
  ["$'a\\tb'", 'a\tb'],
])('the value %s', (value, user) => {
  process.env.INHERITED = 'kept';
  expect(hop(`jh1_ssh_user=${value}`).user).toBe(user);
});

test('unset and a bare export work as in a shell', () => {
  process.env.jh1_ssh_user = 'bob';
  expect(hop('jh1_ssh_port=2\nunset jh1_ssh_port\nexport jh1_ssh_user')).toMatchObject({
    port: 22,
    user: 'bob',
  });
});

test.each([
  ['~', '~/key'],
  ['a quoted ~', '"~/key"'],
  ['$HOME', '$HOME/key'],
  ['a quoted $HOME', "'$HOME/key'"],
  ['text', `"${other.text}"`],
  ['text with \\n', `'${other.text.replaceAll('\n', '\\n')}'`],
  ['text on one line', `'${other.text.replaceAll('\n', ' ')}'`],
])('a key given as %s', (_, value) => {
  write('key', other.text);
  expect(hop(`jh1_ssh_private_key=${value}`).privateKeys.map(publicLine)).toEqual([other.line]);
});

test('a passphrase opens the key, and a wrong one is refused even with an agent', () => {
  const key = `jh1_ssh_private_key=${write('key', locked.text)}\njh1_ssh_private_key_passphrase=`;
  expect(hop(`${key}'hunter2 $x'`).privateKeys.map(publicLine)).toEqual([locked.line]);
  expect(refusal(() => hop(key))).toContain('Set jh1_ssh_private_key_passphrase');
  process.env.SSH_AUTH_SOCK = write('agent', '');
  expect(refusal(() => hop(`${key}hunter2`))).toBe(
    '~/env:2: The file in jh1_ssh_private_key does not open with the passphrase given.',
  );
});

test('a pinned key that known_hosts revokes is not trusted', () => {
  write('.ssh/known_hosts', `@revoked * ${other.line}`);
  expect(hop(`jh1_ssh_host_key='${other.line}'`).hostKeys).toEqual([]);
});

test.each([
  ['x=$(touch ~/ran hunter2)', 'Command substitution is refused'],
  ['x="`touch ~/ran hunter2`"', 'Command substitution is refused'],
  ['x=${y:-$(touch ~/ran)}', 'Command substitution is refused'],
  ['touch ~/ran hunter2', 'not an assignment'],
  ['export jh1_ssh_private_key_passphrase=my hunter2', 'not an assignment'],
  ['export jh1_ssh_user = hunter2', 'not an assignment'],
  ['x=hunter2&', 'An unquoted'],
  ['x=hunter2$1', 'A $ other than'],
  ["x='hunter2\n\n", 'never closed'],
  ['jh1_ssh_private_key=hunter2', 'The file in jh1_ssh_private_key does not exist'],
  ["jh1_ssh_private_key='----- hunter2'", 'not a whole private key'],
  ['jh1_ssh_host_key=hunter2', 'not a public key'],
  ['jh1_ssh_port=ssh', 'not a port'],
  ['jh2_ip=bob@b:22', 'not an address'],
])('%j is refused, with no secret shown', (line, message) => {
  const said = refusal(() => hop(line));
  expect(said).toMatch(/^~\/env:2: /);
  expect(said).toContain(message);
  expect(said).not.toContain('hunter2');
  expect(existsSync(inHome('ran'))).toBe(false);
});

test('a file with no first hop is refused', () => {
  expect(refusal(() => read('export jh2_ip=b'))).toContain('jh1_ip is not set');
});

test('slips that would shorten or change the chain are named', () => {
  expect(read('jh1_ip=a\njh2_ip=$NOT_SET\njh3_ip=c\njh1_user=bob').warnings).toEqual([
    expect.stringContaining('env:2: jh2_ip refers to a variable that is not set'),
    expect.stringContaining('env:3: jh3_ip is not used'),
    expect.stringContaining('env:4: jh1_user is not a variable'),
  ]);
});

test('a name with a last dot is dialled as typed, and has the key of the plain name', () => {
  write('.ssh/known_hosts', `outer.example.com ${other.line}\n`);
  expect(read('jh1_ip=Outer.example.com.').routes).toMatchObject([
    { address: 'Outer.example.com.', hostKeys: [other.line] },
  ]);
});
