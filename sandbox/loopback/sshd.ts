/** Real OpenSSH servers on loopback, for tests and benchmarks that need no whole sandbox. */
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { SshTarget } from '../../lib/clients/ssh/target';
import { toolPath } from '../toolchain';

export interface KeyPair {
  readonly file: string;
  readonly privateKey: string;
  readonly publicKey: string;
}

export interface Sshd {
  log: string;
  readonly route: SshTarget;
  /** The path of the key in `route`. */
  readonly keyFile: string;
  start(): Promise<Sshd>;
  /** As root, this also cuts the logins that it has. */
  stop(): Promise<void>;
}

/** As on a lab's hosts. */
export const LAB_SETTINGS = [
  'MaxStartups 100:30:200',
  'PerSourcePenalties no',
  'Subsystem sftp internal-sftp',
];

export function makeKey(folder: string, name: string): KeyPair {
  const file = join(folder, name);
  execFileSync(toolPath('ssh-keygen'), ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return { file, privateKey: readFileSync(file, 'utf8'), publicKey: readFileSync(`${file}.pub`, 'utf8') };
}

export async function listen(
  onConnection?: (socket: Socket) => void,
): Promise<{ server: Server; port: number }> {
  const server = createServer(onConnection).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, port: (server.address() as AddressInfo).port };
}

export async function freePort(): Promise<number> {
  const { server, port } = await listen();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Runs a command as process 1 of its own, so that all that it starts ends with it. */
export const OWN_PROCESSES = ['unshare', '--pid', '--fork', '--kill-child'] as const;

/** As root, sshd wants an account and a folder of its own. It gets them in a private mount namespace. */
export function spawnSshd(folder: string): ChildProcessWithoutNullStreams {
  const [sshd, ...args] = [toolPath('sshd'), '-D', '-e', '-f', join(folder, 'sshd_config')];
  if (process.getuid?.() !== 0) return spawn(sshd, args);
  const passwd = join(folder, 'passwd');
  writeFileSync(passwd, `root::0:0::${folder}:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n`);
  // So that a test can give it names that resolve nowhere else.
  const hosts = join(folder, 'hosts');
  if (!existsSync(hosts)) writeFileSync(hosts, readFileSync('/etc/hosts'));
  const script =
    'mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/hosts" /etc/hosts && mount -t tmpfs none /var && mkdir /var/empty && exec "$@"';
  const [unshare, ...flags] = OWN_PROCESSES;
  return spawn(unshare, [...flags, '--mount', 'sh', '-c', script, folder, sshd, ...args]);
}

/** A server that is not yet started, and the route that logs in to it. */
export async function makeSshd(
  parent: string,
  name: string,
  settings: readonly string[] = [],
): Promise<Sshd> {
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

  let child: ChildProcessWithoutNullStreams | undefined;
  const sshd: Sshd = {
    log: '',
    keyFile: userKey.file,
    route: {
      name,
      address: '127.0.0.1',
      port,
      user: userInfo().username,
      privateKeys: [userKey.privateKey],
      hostKeys: [hostKey.publicKey],
    },
    start: () =>
      new Promise((resolve, reject) => {
        const seen = sshd.log.length;
        child = spawnSshd(folder);
        child.on('exit', () => reject(new Error(sshd.log)));
        child.stderr.on('data', (data: Buffer) => {
          sshd.log += data.toString();
          if (sshd.log.includes('Server listening', seen)) resolve(sshd);
        });
      }),
    stop: async () => {
      if (child?.kill('SIGKILL') && process.getuid?.() === 0) await once(child, 'close');
    },
  };
  return sshd;
}

/** Started servers named `<prefix>1` and so on. */
export function startSshds(parent: string, prefix: string, count: number): Promise<Sshd[]> {
  return Promise.all(
    Array.from({ length: count }, async (_, index) =>
      (await makeSshd(parent, `${prefix}${index + 1}`, LAB_SETTINGS)).start(),
    ),
  );
}
