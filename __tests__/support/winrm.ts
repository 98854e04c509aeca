import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../sandbox/run';
import { toolPath } from '../../sandbox/toolchain';
import { localCertificate } from './https';

const LISTENER = join(__dirname, '../../sandbox/winrm/main.py');

export interface WinrmOptions {
  /** The computer's full DNS name. */
  readonly name: string;
  readonly user: string;
  readonly password: string;
  /** Turns Kerberos on. */
  readonly keytab?: string;
  /** Serves HTTPS with a self-signed certificate, as a node does on 5986. */
  readonly https?: boolean;
  /** @default a free port of 127.0.0.1 */
  readonly listen?: string;
}

export interface LoggedCommand {
  readonly name: string;
  readonly user: string;
  readonly mechanism: 'ntlm' | 'kerberos';
  readonly service: string | null;
  readonly peer: string;
  readonly command: string;
}

export interface Winrm {
  readonly port: number;
  /** In PEM, if it serves HTTPS. */
  readonly certificate?: string;
  commands(): LoggedCommand[];
  /** All that the listener has printed, which includes its reason for each refusal. */
  output(): string;
  stop(): Promise<void>;
}

const hasEnded = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;

/** Starts a server in the job image, and waits until it prints something that matches `ready`. */
export async function serveInJobImage(command: string[], env: Record<string, string>, ready: RegExp) {
  const child = spawn(toolPath('in-job-image'), command, { env: { ...process.env, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  const stop = async () => {
    if (hasEnded(child)) return;
    child.kill();
    await once(child, 'exit', { signal: AbortSignal.timeout(5_000) });
  };
  try {
    const match = await waitFor(`${command[0]} to listen`, 20_000, () => {
      if (hasEnded(child)) throw new Error(`${command.join(' ')} ended:\n${output}`);
      return ready.exec(output) ?? undefined;
    });
    return { match, output: () => output, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Starts a stand-in WinRM listener, whose files go in a new folder under `parent`. */
export async function startWinrm(parent: string, options: WinrmOptions): Promise<Winrm> {
  const folder = mkdtempSync(join(parent, 'winrm-'));
  const [log, certificate] = [join(folder, 'commands.jsonl'), join(folder, 'certificate.pem')];
  const { name, user, password, keytab, https, listen = '127.0.0.1:0' } = options;
  const command = ['python3', LISTENER, '--name', name, '--listen', listen, '--user', user, '--log', log];
  if (keytab) command.push('--keytab', keytab);
  const tls = https ? localCertificate(listen.split(':')[0]) : undefined;
  if (tls) {
    writeFileSync(certificate, tls.key + tls.cert, { mode: 0o600 });
    command.push('--certificate', certificate);
  }
  const server = await serveInJobImage(command, { WINRM_PASSWORD: password }, /^listening on .*:(\d+)\n/m);
  return {
    port: Number(server.match[1]),
    certificate: tls?.cert,
    commands: () =>
      readFileSync(log, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    output: server.output,
    stop: server.stop,
  };
}
