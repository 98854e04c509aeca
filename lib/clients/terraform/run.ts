import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { parseEvent, type TerraformEvent } from './events';
import { terraformProgram } from './program';

export interface TerraformCall {
  readonly folder: string;
  readonly env: NodeJS.ProcessEnv;
  /** Stops Terraform as one Ctrl-C would. It saves its state and releases its lock. */
  readonly signal: AbortSignal;
  readonly onEvent: (event: TerraformEvent) => void;
}

/*
 * A second interrupt, a hang-up or a broken pipe makes Terraform drop its state and keep its lock. So it runs in a
 * session of its own, writes to a file, and gets one interrupt from this watcher. That comes when the watcher's pipe
 * closes with no line, which it also does if hoplab is killed.
 */
const WATCHED = '(read -r line <&3 || kill -INT 0) >/dev/null 2>&1 & exec "$@" 3<&-';
const POLL_MS = 50;

/** Returns its exit code, or nothing if a signal ended it. */
export async function runTerraform(
  args: readonly string[],
  { folder, env, signal, onEvent }: TerraformCall,
): Promise<number | null> {
  signal.throwIfAborted();
  const path = join(tmpdir(), `hoplab-${randomUUID()}`);
  const file = openSync(path, 'ax+', 0o600);
  unlinkSync(path);
  const readOn = follow(file, (line) => onEvent(parseEvent(line)));
  const child = spawn('sh', ['-c', WATCHED, 'sh', terraformProgram(), ...args], {
    cwd: folder,
    env: { ...env, CHECKPOINT_DISABLE: '1', TF_IN_AUTOMATION: '1' },
    detached: true,
    stdio: ['ignore', file, file, 'pipe'],
  });
  // The watcher may have been killed.
  const watcher = (child.stdio[3] as Writable).on('error', () => undefined);
  const stop = (): unknown => watcher.end();
  signal.addEventListener('abort', stop);
  const timer = setInterval(readOn, POLL_MS);
  try {
    const [code] = (await once(child, 'exit')) as [number | null];
    // The steps of a Terraform that was killed are interrupted too.
    if (code !== null && !signal.aborted) watcher.write('\n');
    readOn();
    return code;
  } finally {
    stop();
    signal.removeEventListener('abort', stop);
    clearInterval(timer);
    closeSync(file);
  }
}

/** Returns a function that hands on the lines which the file has gained. */
function follow(file: number, onLine: (line: string) => void): () => void {
  const [decoder, buffer] = [new StringDecoder(), Buffer.alloc(2 ** 16)];
  let [position, rest] = [0, ''];
  return () => {
    for (let count; (count = readSync(file, buffer, { position })) > 0; position += count) {
      const lines = (rest + decoder.write(buffer.subarray(0, count))).split('\n');
      rest = lines.pop() ?? '';
      lines.forEach((line) => onLine(line));
    }
  };
}
