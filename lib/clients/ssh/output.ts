import { createInterface } from 'node:readline';
import type { ClientChannel } from 'ssh2';
import { type RoundTrip, startDeadline } from './deadline';
import { SshError } from './errors';

const STDIN_PIECE_BYTES = 64 * 1024;

export interface ExecOptions {
  /** How long the command may run. The time that its input and output spend on a slow link is added. */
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
export function collect(
  host: string,
  channel: ClientChannel,
  options: ExecOptions,
  roundTrip: RoundTrip,
): Promise<ExecResult> {
  return new Promise((resolve, reject) => {
    const output = { stdout: '', stderr: '' };
    const streams = { stdout: channel, stderr: channel.stderr };
    for (const name of ['stdout', 'stderr'] as const) {
      createInterface({ input: streams[name], crlfDelay: Infinity }).on('line', (line) => {
        output[name] += `${line}\n`;
        options.onLine?.(line);
      });
    }

    const expire = (): void => {
      reject(new SshError(host, 'timeout', `a command ran for over ${options.timeoutMs / 1000} s`));
      channel.destroy();
    };
    let cancelDeadline = (): void => undefined;
    const stdin = Buffer.from(options.stdin ?? '');
    /** Each piece that the host takes is progress, and starts the deadline anew. */
    const feed = (offset: number): void => {
      if (!channel.writable) return;
      cancelDeadline();
      cancelDeadline = startDeadline(options.timeoutMs, roundTrip, expire);
      const end = offset + STDIN_PIECE_BYTES;
      if (end >= stdin.length) channel.end(stdin.subarray(offset));
      else channel.write(stdin.subarray(offset, end), () => feed(end));
    };
    channel.on('close', (code: unknown) => {
      cancelDeadline();
      // The last lines of stderr may still be on their way through the stream.
      setImmediate(() => {
        if (typeof code === 'number') resolve({ code, ...output });
        else reject(new SshError(host, 'dropped', 'a command was cut off'));
      });
    });
    feed(0);
  });
}
