/** Lets stock ssh use a key that is locked on disk, by holding it unlocked in an ssh-agent of its own. */
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { HoplabError } from '../../base/errors';

const TIMEOUT_MS = 30_000;
/** The exit code of ssh-add when no agent answers. */
const NO_AGENT = 2;

/** An agent that is given a command ends with it, and this one runs while the file holds the public key. */
const WHILE_EXPORTED = 'while grep -qxF -- "$1" "$0"; do sleep 5; done';

/** Returns the agent's socket. The agent ends by itself once `publicFile` is removed or holds another key. */
export function holdInAgent(publicFile: string, publicKey: string, privateKey: string): string {
  const digest = createHash('sha256').update(`${publicFile} ${publicKey}`).digest('hex').slice(0, 16);
  const socket = `${socketsFolder()}/${digest}.agent`;
  const add = (): number | null =>
    spawnSync('ssh-add', ['-q', '-'], {
      input: privateKey,
      env: { PATH: process.env.PATH, SSH_AUTH_SOCK: socket },
      timeout: TIMEOUT_MS,
    }).status;

  let status = add();
  if (status === NO_AGENT) {
    rmSync(socket, { force: true });
    startAgent(socket, publicFile, publicKey);
    status = add();
  }
  if (status === 0) return socket;
  throw new HoplabError(
    'Its key has a passphrase, and could not be put in an ssh-agent. Install the OpenSSH client, with ssh-agent and ssh-add.',
  );
}

/** The command starts once the agent listens, and closes the pipe that this waits for. */
function startAgent(socket: string, publicFile: string, publicKey: string): void {
  const agent = [
    'ssh-agent',
    '-a',
    socket,
    'sh',
    '-c',
    `exec >/dev/null; ${WHILE_EXPORTED}`,
    publicFile,
    publicKey,
  ];
  // In the background of a shell, it ignores a Ctrl-C on the command that started it.
  spawnSync('sh', ['-c', `trap '' HUP; "$@" &`, 'sh', ...agent], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: TIMEOUT_MS,
  });
}

/** The folder that jump.sh uses too. A socket's path may have only 90 bytes. */
export function socketsFolder(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/hoplab-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== uid) {
    throw new HoplabError(`${folder} is not a folder of your own. Have it removed.`);
  }
  chmodSync(folder, 0o700);
  return folder;
}
