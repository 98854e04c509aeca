import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { toolPath } from '../../sandbox/toolchain';

export function makeKey(folder, name) {
  const file = join(folder, name);
  execFileSync(toolPath('ssh-keygen'), ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return { file, privateKey: readFileSync(file, 'utf8'), publicKey: readFileSync(`${file}.pub`, 'utf8') };
}

export async function listen(onConnection = () => {}) {
  const server = createServer(onConnection).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, port: server.address().port };
}

export async function freePort() {
  const { server, port } = await listen();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** As root, sshd wants an account and a folder of its own. It gets them in a private mount namespace. */
function spawnSshd(folder) {
  const [sshd, ...args] = [toolPath('sshd'), '-D', '-e', '-f', join(folder, 'sshd_config')];
  if (process.getuid() !== 0) return spawn(sshd, args);
  const passwd = join(folder, 'passwd');
  writeFileSync(passwd, `root::0:0::${folder}:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n`);
  const script = 'mount --bind "$0" /etc/passwd && mount -t tmpfs none /var && mkdir /var/empty && exec "$@"';
  return spawn('unshare', ['--mount', 'sh', '-c', script, passwd, sshd, ...args]);
}

/** A real OpenSSH server on loopback, not yet started, and the route that logs in to it. */
export async function makeSshd(parent, name, settings = []) {
  const folder = join(parent, name);
  mkdirSync(folder);
  const [hostKey, userKey] = [makeKey(folder, 'host'), makeKey(folder, 'user')];
  const port = await freePort();
  const config = [
    ...settings,
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${hostKey.file}`,
    `AuthorizedKeysFile ${userKey.file}.pub`,
    'StrictModes no',
    'PidFile none',
    'LogLevel VERBOSE',
  ];
  writeFileSync(join(folder, 'sshd_config'), config.join('\n'));

  let child;
  const sshd = {
    log: '',
    route: {
      name,
      address: '127.0.0.1',
      port,
      user: userInfo().username,
      privateKey: userKey.privateKey,
      hostKeys: [hostKey.publicKey],
    },
    start: () =>
      new Promise((resolve, reject) => {
        child = spawnSshd(folder);
        child.on('exit', () => reject(new Error(sshd.log)));
        child.stderr.on('data', (data) => {
          sshd.log += data;
          if (sshd.log.includes('Server listening')) resolve(sshd);
        });
      }),
    stop: () => child?.kill(),
  };
  return sshd;
}
