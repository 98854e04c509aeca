import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Duplex } from 'node:stream';
import { SshError, type SshFailure } from '../errors';
import type { SessionTarget } from '../target';
import { startSession, terminateSession } from './api';
import { pluginEnv } from './credentials';
import { checkPlugin, PLUGIN, startPlugin, stopPlugin } from './plugin';

const OPEN_TIMEOUT_MS = 30_000;
const LONGEST_PREAMBLE = 16 * 1024;

/** A connection to a host's sshd through Session Manager. It resolves only once sshd has spoken. */
export async function openSession(
  target: SessionTarget,
  stop?: AbortSignal,
  timeoutMs = OPEN_TIMEOUT_MS,
): Promise<Duplex> {
  await checkPlugin(target.name);
  const env = await pluginEnv(target.session);
  const deadline = AbortSignal.timeout(timeoutMs);
  // Not cut short by `stop`: a session whose id never arrives cannot be terminated.
  const started = await startSession(target, deadline);
  const { SessionId, TokenValue } = started.response;
  const plugin = startPlugin(target.session.region, started, env);
  const stream = new PluginStream(plugin, () => terminateSession(target, SessionId));
  const close = (): void => void stream.destroy();
  stop?.addEventListener('abort', close);
  stream.once('close', () => stop?.removeEventListener('abort', close));
  if (stop?.aborted) close();
  try {
    stream.begin(await greeting(target, plugin, TokenValue, deadline));
    return stream;
  } catch (error) {
    close();
    throw error;
  }
}

/** The plugin writes its own notices and errors to stdout too, and exits with 0 whatever happened. */
function greeting(
  { name, port, session }: SessionTarget,
  plugin: ChildProcessWithoutNullStreams,
  token: string,
  deadline: AbortSignal,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let [output, errors] = ['', ''];
    const fail = (failure: SshFailure, what: string): void => {
      const words = `${output}\n${errors}`
        .replaceAll(token, '<token>')
        .replace(/^Starting session with .*$/m, '')
        .replace(/\s+/g, ' ')
        .trim();
      const detail = `${what} port ${port} of ${session.instanceId}${words && `: ${words.slice(0, 500)}`}`;
      reject(new SshError(name, failure, detail));
    };
    const read = (chunk: Buffer): void => {
      output += chunk.toString('latin1');
      const start = output.search(/^SSH-/m);
      if (start < 0 && output.length <= LONGEST_PREAMBLE) return;
      plugin.stdout.off('data', read).pause();
      if (start < 0) fail('dropped', 'no SSH is spoken at');
      else resolve(Buffer.from(output.slice(start), 'latin1'));
    };
    plugin.stdout.on('data', read);
    plugin.stderr.on('data', (chunk: Buffer) => (errors = (errors + String(chunk)).slice(-LONGEST_PREAMBLE)));
    plugin.on('error', ({ message }) => reject(new SshError(name, 'no plugin', message)));
    plugin.on('exit', () => plugin.stdio[3]?.destroy());
    plugin.on('close', () =>
      fail(/refused/i.test(output) ? 'refused' : 'dropped', `${PLUGIN} ended before it reached`),
    );
    const late = (): void => fail('timeout', 'no answer through Session Manager at');
    if (deadline.aborted) late();
    else deadline.addEventListener('abort', late);
  });
}

/** However it ends, the plugin is stopped and the session terminated. */
class PluginStream extends Duplex {
  constructor(
    private readonly plugin: ChildProcessWithoutNullStreams,
    private readonly terminate: () => Promise<void>,
  ) {
    super({ allowHalfOpen: false });
    // A plugin that has left shows in the end of its output.
    plugin.stdin.on('error', () => undefined);
  }

  begin(first: Buffer): void {
    const { stdout } = this.plugin;
    this.push(first);
    stdout.on('data', (chunk: Buffer) => this.push(chunk) || stdout.pause());
    stdout.on('end', () => this.push(null));
  }

  override _read(): void {
    this.plugin.stdout.resume();
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.plugin.stdin.write(chunk, () => done());
  }

  override _final(done: () => void): void {
    this.plugin.stdin.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    stopPlugin(this.plugin);
    void this.terminate();
    done(error);
  }
}
