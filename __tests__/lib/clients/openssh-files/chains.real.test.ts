import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chainFromEnvFile } from '../../../../lib/clients/openssh-files/env-file';
import { chainFromSshConfig } from '../../../../lib/clients/openssh-files/ssh-config';
import { Chain } from '../../../../lib/clients/ssh/chain';
import { listen, startSshds } from '../../../../sandbox/loopback/sshd';
import { toolPath } from '../../../../sandbox/toolchain';
import { inHome, newKey, useScratchHome, write } from './scratch-home';

useScratchHome();
const run = (tool, ...args) =>
  execFileSync(toolPath(tool), args, { env: process.env, encoding: 'utf8', stdio: 'pipe' });

test('hosts are settled as by ssh -G', () => {
  write('.ssh/id_ed25519', newKey().text);
  write('.ssh/conf.d/10-first', 'Port 10\nInclude nested\nHost never\nUser never');
  write('.ssh/conf.d/20-second', 'Port 20\nHostName %h.included');
  write('.ssh/conf.d/.30-hidden', 'User hidden');
  write('.ssh/nested', 'Host inc-b\nUser nested');
  const config = write(
    'config',
    `Host inc-*
       Include conf.d/[0-9]*
       User after-include
     hOsT=web? "db" !web9 # comment
       HOSTNAME = %h.Example.test
       user "two words"
     Host web1
       User too-late
       Port=2201
     Match host *.example.test !originalhost db
       Port 2202
     Match originalhost db,web9 user root
       Port 2203
     Match final host web9
       Port 2204
     Host *.example.test
       Port 2205
     Match all
       User everyone`,
  );
  for (const host of ['web1', 'web2', 'WEB2', 'web9', 'db', 'root@db', 'bob@web1:7', 'inc-a', 'inc-b', 'x']) {
    const settled = run('ssh', '-G', '-F', config, `ssh://${host}`);
    const valueOf = (keyword) => new RegExp(`^${keyword} (.*)`, 'm').exec(settled)[1];
    expect({ host, ...chainFromSshConfig(config, host).routes[0] }).toMatchObject({
      host,
      address: valueOf('hostname'),
      port: Number(valueOf('port')),
      user: valueOf('user'),
    });
  }
});

test('old keywords that ssh accepts are accepted', () => {
  const key = write('old-key', newKey().text);
  const old = `AFSTokenPassing DSAAuthentication FallBackToRsh GlobalKnownHostsFile2 KerberosAuthentication
    KerberosTGTPassing RhostsAuthentication SkeyAuthentication TISAuthentication UserKnownHostsFile2 UseRsh`;
  const lines = [
    ...old.split(/\s+/).map((keyword) => `${keyword} yes`),
    'SmartcardDevice none',
    `IdentityFile2 ${key}`,
  ];
  const config = write('config', ['Host old', ...lines].join('\n'));
  expect(run('ssh', '-G', '-F', config, 'old')).toContain(`identityfile ${key}`);
  expect(chainFromSshConfig(config, 'old').routes[0].privateKeys).toHaveLength(1);
});

test('tokens in User are expanded, after Match has looked at it', () => {
  const key = write('key', newKey().text);
  const config = write('config', `Host a\nIdentityFile ${key}\nUser %h-%p-%%\nMatch user a-*\nPort 9`);
  expect(run('ssh', '-G', '-F', config, 'a')).toMatch(/^user a-22-%$[^]*^port 22$/m);
  expect(chainFromSshConfig(config, 'a').routes[0]).toMatchObject({ user: 'a-22-%', port: 22 });
});

test('a user before an @ is taken as it is typed', () => {
  const config = write('config', `Host vault\nIdentityFile ${write('key', newKey().text)}`);
  expect(run('ssh', '-G', '-F', config, 'ana%unix@vault')).toMatch(/^user ana%unix$/m);
  expect(chainFromSshConfig(config, 'ana%unix@vault').routes[0].user).toBe('ana%unix');
});

describe('over real hops', () => {
  const folder = mkdtempSync(join(tmpdir(), 'hops-'));
  let hops, greeter;
  beforeAll(async () => {
    hops = await startSshds(folder, 'hop', 3);
    greeter = await listen((socket) => socket.end('hello'));
  });
  afterAll(async () => {
    greeter.server.close();
    await Promise.all(hops.map((hop) => hop.stop()));
    rmSync(folder, { recursive: true });
  });
  beforeEach(() => {
    const lines = hops.map(({ route }) => `[127.0.0.1]:${route.port} ${route.hostKeys[0]}`);
    run('ssh-keygen', '-H', '-f', write('.ssh/known_hosts', lines.join('')));
    const locked = write('locked', readFileSync(hops[1].keyFile));
    run('ssh-keygen', '-p', '-a', '1', '-N', 'open sesame', '-f', locked);
  });

  async function greetingThrough({ routes }) {
    const tunnel = Chain.of(routes);
    try {
      const last = await tunnel.connect(routes.at(-1).name);
      const stream = await last.forward({ name: 'greeter', address: '127.0.0.1', port: greeter.port });
      return String(await once(stream, 'data'));
    } finally {
      await tunnel.close();
    }
  }

  const fromConfig = () =>
    chainFromSshConfig(
      write(
        'config',
        `Host inner
           Port ${hops[2].route.port}
           IdentityFile ${hops[2].keyFile}
           ProxyJump middle
         Host middle
           Port ${hops[1].route.port}
           IdentityFile ~/locked
           ProxyCommand ssh -q 127.0.0.1 -i ${hops[0].keyFile} -p ${hops[0].route.port} -W %h:%p
         Host *
           HostName 127.0.0.1`,
      ),
      'inner',
    );

  const fromEnvFile = (passphrase) => {
    const keys = [hops[0].keyFile, '~/locked', `"${hops[2].route.privateKeys[0]}"`];
    const lines = hops.map(({ route }, index) =>
      `export jhN_ip=127.0.0.1 jhN_ssh_port=${route.port} jhN_ssh_private_key=`
        .replaceAll('jhN', `jh${index + 1}`)
        .concat(keys[index]),
    );
    return chainFromEnvFile(
      write('env', `${lines.join('\n')}\njh2_ssh_private_key_passphrase='${passphrase}'`),
    );
  };

  test('both kinds of file work with a passphrase and hashed host keys', async () => {
    expect(await greetingThrough(fromEnvFile('open sesame'))).toBe('hello');
    process.env.HOPLAB_KEY_PASSPHRASE = 'open sesame';
    expect(await greetingThrough(fromConfig())).toBe('hello');
  });

  test('both work with an ssh-agent', async () => {
    process.env.SSH_AUTH_SOCK = inHome('agent');
    const agent = spawn(toolPath('ssh-agent'), ['-D', '-a', inHome('agent')]);
    try {
      await once(agent.stdout, 'data');
      run('ssh-add', hops[1].keyFile);
      expect(await greetingThrough(fromConfig())).toBe('hello');
      expect(await greetingThrough(fromEnvFile(''))).toBe('hello');
    } finally {
      agent.kill();
      await once(agent, 'exit');
    }
  });

  test('an unknown host is refused, with the line that would trust it', async () => {
    write('.ssh/known_hosts', '');
    const { port, hostKeys } = hops[0].route;
    await expect(greetingThrough(fromEnvFile('open sesame'))).rejects.toThrow(
      `[127.0.0.1]:${port} ${hostKeys[0].split(' ', 2).join(' ')}`,
    );
  });
});
