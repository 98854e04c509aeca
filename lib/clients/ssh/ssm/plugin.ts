/** AWS's session-manager-plugin, which carries a session's bytes on its stdin and stdout. */
import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../../../base/errors';
import { SshError } from '../errors';
import type { StartedSession } from './api';

export const PLUGIN = 'session-manager-plugin';
/** Up to this version, it takes the token only as an argument, which every user of the machine can read. */
const LAST_UNSAFE_VERSION = '1.2.497.0';
const RESPONSE_VARIABLE = 'AWS_SSM_START_SESSION_RESPONSE';
const VERSION_TIMEOUT_MS = 10_000;

/** Descriptor 3 closes however hoplab ends. Until a session is open, the plugin would not notice by itself. */
const WITH_LIFELINE = '{ read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & exec "$@" 3<&-';

export async function checkPlugin(host: string): Promise<void> {
  const { stdout } = await promisify(execFile)(PLUGIN, ['--version'], {
    timeout: VERSION_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  }).catch((error: NodeJS.ErrnoException) => {
    const fault = error.code === 'ENOENT' ? 'is not on the PATH' : `does not run: ${messageOf(error).trim()}`;
    throw new SshError(host, 'no plugin', `${PLUGIN} ${fault}`);
  });
  const version = stdout.trim();
  if (
    /^\d+(\.\d+)*$/.test(version) &&
    version.localeCompare(LAST_UNSAFE_VERSION, 'en', { numeric: true }) > 0
  )
    return;
  throw new SshError(
    host,
    'no plugin',
    `${PLUGIN} gives its version as "${version}", and one after ${LAST_UNSAFE_VERSION} is needed`,
  );
}

export function startPlugin(
  region: string,
  { request, response }: StartedSession,
  env: NodeJS.ProcessEnv,
): ChildProcessWithoutNullStreams {
  // Left empty, the profile and the endpoint are those that it finds itself.
  const endpoint = process.env.AWS_ENDPOINT_URL_SSM ?? process.env.AWS_ENDPOINT_URL ?? '';
  const args = [RESPONSE_VARIABLE, region, 'StartSession', '', JSON.stringify(request), endpoint];
  return spawn('/bin/sh', ['-c', WITH_LIFELINE, 'hoplab', PLUGIN, ...args], {
    env: { ...env, [RESPONSE_VARIABLE]: JSON.stringify(response) },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    // A process group of its own: the lifeline ends no other, and a tunnel outlasts Ctrl-C on its command.
    detached: true,
  });
}

export function stopPlugin(plugin: ChildProcessWithoutNullStreams): void {
  for (const stream of plugin.stdio) stream?.destroy();
}
