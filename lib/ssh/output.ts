import { createInterface } from 'node:readline';
import type { ClientChannel } from 'ssh2';
import { SshError } from './errors';

export interface ExecOptions {
  readonly timeoutMs: number;
  /** The way to hand over secrets: unlike the command, it shows in no process list or log. */
  readonly stdin?: string;
  /** Called for each line of either stream as it arrives. */
  readonly onLine?: (line: string) => void;
}

export interface ExecResult {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Feeds a remote command and waits for its end. */
export function collect(host: string, channel: ClientChannel, options: ExecOptions): Promise<ExecResult> {
  return new Promise((resolve, reject) => {
    const output = { stdout: '', stderr: '' };
    const streams = { stdout: channel, stderr: channel.stderr };
    for (const name of ['stdout', 'stderr'] as const) {
      createInterface({ input: streams[name], crlfDelay: Infinity }).on('line', (line) => {
        output[name] += `${line}\n`;
        options.onLine?.(line);
      });
    }

    const timer = setTimeout(() => {
      reject(new SshError(host, 'timeout', `a command ran for over ${options.timeoutMs / 1000} s`));
      channel.destroy();
    }, options.timeoutMs);
    channel.on('close', (code: unknown) => {
      clearTimeout(timer);
      // The last lines of stderr may still be on their way through the stream.
      setImmediate(() => {
        if (typeof code === 'number') resolve({ code, ...output });
        else reject(new SshError(host, 'dropped', 'a command was cut off'));
      });
    });
    channel.end(options.stdin ?? '');
  });
}
