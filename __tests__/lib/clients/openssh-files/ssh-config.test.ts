import { existsSync } from 'node:fs';
import { chainFromSshConfig } from '../../../../lib/clients/openssh-files/ssh-config';
import { inHome, newKey, publicLine, refusal, SAVED_AS, useScratchHome, write } from './scratch-home';

useScratchHome();
const [usual, other, third] = [newKey(), newKey(), newKey()];
beforeEach(() => write('.ssh/id_ed25519', usual.text));

const read = (config, host = 'app') => chainFromSshConfig(write('config', config), host);
const target = (config, host?) => read(config, host).routes.at(-1);
const hops = (config, host?) =>
  read(`${config}\nHost *\nUser me`, host).routes.map(
    ({ user, address, port }) => `${user}@${address}:${port}`,
  );
const keysOf = (route) => route.privateKeys.map(publicLine);

describe('jumps', () => {
  test.each([
    ['ProxyJump a,bob@b:2,ssh://[::1]:3', ['me@a:22', 'bob@b:2', 'me@::1:3']],
    [
      'ProxyJump a,b\nHost a\nProxyJump outer\nHost b\nProxyJump unused',
      ['me@outer:22', 'me@a:22', 'me@b:22'],
    ],
    ['ProxyJump none\nProxyCommand ssh -W %h:%p unused', []],
    ['ProxyJump gate-%n', ['me@gate-app:22']],
    ['ProxyCommand ssh -W %h:%p bob@a', ['bob@a:22']],
    ['ProxyCommand exec /usr/bin/ssh a -qp2 -l bob -W "[%h]:%p" 2>/dev/null', ['bob@a:2']],
    ['ProxyCommand ssh -o Port=3 -o "User bob" -J eve@outer -W %h:%p a', ['eve@outer:22', 'bob@a:3']],
    [`ProxyCommand ssh -W %h:%p -oProxyCommand='ssh -W %%h:%%p x@a' y@b`, ['x@a:22', 'y@b:22']],
    [
      String.raw`ProxyCommand ssh -W %h:%p -oProxyCommand="ssh -W 10.0.0.3:2 -oProxyCommand=\"ssh -W b:22 x@a\" y@b" z@c`,
      ['x@a:22', 'y@b:22', 'z@10.0.0.3:2'],
    ],
  ])('%s', (proxy, jumps) => {
    expect(hops(`Host app\n${proxy}`)).toEqual([...jumps, 'me@app:22']);
  });

  test('each route has a name of its own, and goes through the one before', () => {
    const { routes } = read('Host app\nProxyJump a:1,a:2');
    expect(routes.map(({ name, via }) => [name, via])).toEqual([
      ['a', undefined],
      ['a#2', 'a'],
      ['app', 'a#2'],
    ]);
  });

  test('a ProxyCommand reads its own -F, else ~/.ssh/config, else this file', () => {
    const config = (flags) => `Host app\nProxyCommand ssh ${flags} -W %h:%p a\nHost a\nHostName here`;
    expect(read(config(''))).toMatchObject({
      routes: [{ address: 'here' }, {}],
      warnings: [expect.stringContaining('ssh itself would need -F')],
    });
    write('.ssh/config', 'Host a\nHostName usual');
    write('second', 'Host a\nHostName second');
    expect(read(config('')).routes[0].address).toBe('usual');
    expect(read(config('-F ~/second')).routes[0].address).toBe('second');
  });

  test.each(Object.keys(SAVED_AS))('a file saved with %s', (form) => {
    const config = 'Host app\n  ProxyCommand ssh -W %h:%p bob@a\n  Port 2\n';
    expect(read(SAVED_AS[form](config)).routes).toMatchObject([{ address: 'a', user: 'bob' }, { port: 2 }]);
  });
});

describe('keys', () => {
  test('named files replace the default ones, in order, and a missing one is named', () => {
    write('app key', other.text);
    write('.ssh/bob', third.text);
    const chain = read('User bob\nIdentityFile "~/%h key"\nIdentityFile ~/gone\nIdentityFile %d/.ssh/%r');
    expect(keysOf(chain.routes[0])).toEqual([other.line, third.line]);
    expect(chain.warnings).toEqual([expect.stringMatching(/config:3: The key .*gone does not exist/)]);
  });

  test("a ProxyCommand's -i is for the jumphost alone", () => {
    write('jump', other.text);
    expect(read('ProxyCommand ssh -i ~/jump -W %h:%p a').routes.map(keysOf)).toEqual([
      [other.line],
      [usual.line],
    ]);
  });

  test('an encrypted key needs an agent or the passphrase', () => {
    const locked = newKey('sesame');
    const config = `IdentitiesOnly yes\nIdentityFile ${write('locked', locked.text)}`;
    process.env.SSH_AUTH_SOCK = inHome('stale');
    expect(refusal(() => read(config))).toMatch(
      /^~\/config:2: .*Set HOPLAB_KEY_PASSPHRASE, or add .* ssh-agent/,
    );
    process.env.SSH_AUTH_SOCK = write('agent', '');
    expect(target(config)).toMatchObject({ privateKeys: [], agent: inHome('agent') });
    delete process.env.SSH_AUTH_SOCK;
    process.env.HOPLAB_KEY_PASSPHRASE = 'sesame';
    expect(keysOf(target(config))).toEqual([locked.line]);
  });

  test.each([
    ['', 'agent'],
    ['IdentityAgent ~/own', 'own'],
    ['IdentityAgent $OWN', 'own'],
    ['IdentityAgent none', undefined],
    ['IdentitiesOnly yes', undefined],
  ])('the agent with "%s"', (config, socket) => {
    Object.assign(process.env, { SSH_AUTH_SOCK: write('agent', ''), OWN: write('own', '') });
    expect(target(config).agent).toBe(socket && inHome(socket));
  });
});

describe('host keys', () => {
  test('come from every file, by pattern and port, less those revoked', () => {
    write(
      'one',
      `# app ${usual.line}\n[APP]:2,x ${other.line} note\n[*]:2,![app]:2 ${usual.line}\napp ${usual.line}`,
    );
    write('two', `[a??]:2 ${third.line}`);
    const config = 'Port 2\nUserKnownHostsFile ~/gone ~/one\nGlobalKnownHostsFile ~/two';
    expect(target(config).hostKeys).toEqual([other.line, third.line]);
    write('two', `@revoked * ${other.line}`);
    expect(target(config).hostKeys).toEqual([]);
    expect(target(config).trustAdvice(other.line)).toContain(`revoked at ${inHome('two')}:1`);
  });

  test.each([
    ['HostName 10.0.0.1', '10.0.0.1', '.ssh/known_hosts'],
    ['Port 2\nUserKnownHostsFile ~/%n.hosts ~/more', '[app]:2', 'app.hosts'],
    ['Port 2\nHostKeyAlias lab', 'lab', '.ssh/known_hosts'],
    ['StrictHostKeyChecking no\nUserKnownHostsFile /dev/null', 'app', '.ssh/known_hosts'],
  ])('following the advice makes a host known: %j', (config, name, file) => {
    const { hostKeys, trustAdvice } = target(config);
    expect(hostKeys).toEqual([]);
    expect(trustAdvice(other.line)).toContain(`${inHome(file)}:\n${name} ${other.line}`);
    write(file, `${name} ${other.line}`);
    expect(target(config).hostKeys).toEqual([other.line]);
  });

  test('a certificate authority is refused unless a plain key is known too', () => {
    write('.ssh/known_hosts', `@cert-authority * ${other.line}`);
    expect(refusal(() => read(''))).toMatch(/^~\/.ssh\/known_hosts:1: .*@cert-authority/);
    write('.ssh/known_hosts2', `app ${third.line}`);
    expect(target('').hostKeys).toEqual([third.line]);
  });
});

test("forwards are the last host's, and stay on loopback", () => {
  const config = `Host app\nProxyJump a\nLocalForward 1 web:80\nLocalForward [::1]:2 [fd00::1]:81
    LocalForward *:3 db:82\nDynamicForward 1080\nHost a\nLocalForward 4 no:83`;
  expect(read(config)).toMatchObject({
    socks: '127.0.0.1:1080',
    forwards: [
      { bind: '127.0.0.1', port: 1, to: { host: 'web', port: 80 } },
      { bind: '::1', port: 2, to: { host: 'fd00::1', port: 81 } },
      { bind: '127.0.0.1', port: 3, to: { host: 'db', port: 82 } },
    ],
    warnings: [expect.stringContaining('config:5: Port 3 is opened on 127.0.0.1 only')],
  });
});

describe('what is not honoured', () => {
  test.each([
    ['ProxyCommand nc -X 5 -x proxy %h %p', 'is not ssh'],
    ['ProxyCommand ssh a nc %h %p', 'runs a program'],
    ['ProxyCommand ssh a', 'has no -W'],
    ['ProxyCommand ssh -W %h:%p a; true', 'second command'],
    ['ProxyCommand ssh -L 1:a:1 -W %h:%p a', 'flag -L'],
    ['ProxyCommand ssh -W %h:%p $(touch ~/ran)', 'Command substitution'],
    ['Match exec "touch ~/ran"\nUser root', 'Match exec'],
    ['ProxyJump a', 'loop: app via a via a'],
    ['ProxyJump x%h', 'loop'],
    ['Include ~/config', 'include itself'],
    ['PKCS11Provider /lib/token.so', 'PKCS11Provider'],
    ['CanonicalizeHostname yes', 'CanonicalizeHostname'],
    ['RevokedHostKeys ~/revoked', '@revoked'],
    ['PreferredAuthentications password', 'keys only'],
    ['CertificateFile ~/cert\nIdentityFile none', 'CertificateFile'],
    ['HostNmae x', 'HostNmae is not a known keyword'],
    ['IdentityFile ~/my key', 'takes one value'],
    ['Port 65536', 'not a port'],
    ['User', 'no value'],
    ['User "bob', 'never closed'],
    ['HostName %z', '%z means nothing'],
    ['IdentityFile ${NOT_SET}/key', 'NOT_SET is not set'],
    ['LocalForward 1:web:80', 'two values'],
    [usual.text.split('\n')[0], 'not a line of an ssh_config'],
  ])('%j is refused', (line, message) => {
    const said = refusal(() => read(`Host *\n${line}`));
    expect(said).toMatch(/^~\/config:2: /);
    expect(said).toContain(message);
    expect(existsSync(inHome('ran'))).toBe(false);
  });

  test.each([
    'StrictHostKeyChecking no',
    'RemoteForward 1 a:1',
    'CertificateFile ~/cert',
    'LocalForward ~/socket a:1',
    'Include absent/*',
    'IdentityAgent ~/absent',
    'Ciphers aes256-ctr',
    'Match exec true\nForwardAgent yes',
  ])('%j is a warning', (line) => {
    expect(read(line).warnings).toEqual([expect.stringContaining(`config:1: ${line.split(' ')[0]}`)]);
  });

  test('Include takes only *, ? and [] for wildcards, and passes over hidden files and folders', () => {
    for (const name of ['.hidden', '0/below', 'a']) write(`old (1){a,b}/${name}`, 'Port 1');
    write('old (1){a,b}/b', 'Port 2');
    expect(read('Include "~/old (1){a,b}/[!a]*"').routes[0].port).toBe(2);
  });

  test('what means nothing to a tunnel, or is for other hosts, passes in silence', () => {
    const config = `ForwardAgent yes\nUseKeychain yes\nStrictHostKeyChecking yes\nIgnoreUnknown Own*\nOwnThing 1
      Match host other exec true\nUser root\nHost other\nProxyCommand nc it's %h`;
    expect(read(config).warnings).toEqual([]);
  });

  test('a missing file, a malformed host and a host with no key are named', () => {
    expect(refusal(() => chainFromSshConfig(inHome('gone'), 'a'))).toBe('~/gone does not exist.');
    expect(refusal(() => read('', 'bob@'))).toContain('Write [user@]host[:port]');
    expect(refusal(() => read('IdentityFile none'))).toContain('no key to log in to app');
  });
});
