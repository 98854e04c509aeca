/** A job pod's scripts with no cluster: its volumes are folders, and its containers processes in the job image. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  chainFiles,
  jobFiles,
  nodeKeyFiles,
  type PodContents,
  podScripts,
} from '../../lib/hosts/job-pod/files';
import { toolPath } from '../toolchain';
import { OWN_PROCESSES } from './sshd';

export interface Outcome {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface PodOptions extends PodContents {
  readonly socks: string;
  /** What the image would set. @default nothing */
  readonly env?: NodeJS.ProcessEnv;
}

const DEADLINE_MS = 180_000;

/** Whatever the command leaves running ends with it, as in a container. */
export async function inJobImage(command: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<Outcome> {
  const [unshare, ...flags] = OWN_PROCESSES;
  const child = spawn(unshare, [...flags, toolPath('in-job-image'), ...command], {
    env: { PATH: '/usr/sbin:/usr/bin', LANG: 'C.UTF-8', HOME: '/root', ...env },
    timeout: DEADLINE_MS,
    killSignal: 'SIGKILL',
  });
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout, stderr };
}

/** Runs a command as the worker, and returns once the tunnel has ended too. */
export async function runInPod(
  parent: string,
  { socks, env, ...contents }: PodOptions,
  command: readonly string[],
): Promise<Outcome & { readonly tunnelLog: string }> {
  const root = mkdtempSync(join(parent, 'pod-'));
  const volumes = {
    files: { ...podScripts(), ...jobFiles(contents) },
    chain: chainFiles(contents.hops),
    keys: nodeKeyFiles(contents.nodes),
    run: {},
    private: {},
  };
  for (const [volume, files] of Object.entries(volumes)) {
    mkdirSync(join(root, volume));
    for (const [name, content] of Object.entries<string>(files))
      writeFileSync(join(root, volume, name), content, { mode: 0o600 });
  }
  const container = (script: string, args: readonly string[]): Promise<Outcome> =>
    inJobImage(['python3', '-EsB', join(root, 'files', script), ...args], { ...env, HOPLAB_SOCKS: socks });
  const [worker, tunnel] = await Promise.all([container('entry.py', command), container('tunnel.py', [])]);
  return { ...worker, tunnelLog: tunnel.stdout + tunnel.stderr };
}
