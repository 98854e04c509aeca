import { fstatSync, writeFileSync } from 'node:fs';
import { messageOf } from './errors';

/** Whether a write failed only because the reader left, as `head` and `grep -m1` do. */
export function isClosedPipe(error: NodeJS.ErrnoException): boolean {
  return error.code === 'EPIPE' || error.code === 'ECONNRESET';
}

/**
 * Makes output that cannot be written fail the process. The command always runs to its own end, so that it
 * cleans up, and so that a closed pipe leaves its exit code as it is.
 */
export function guardOutput(): void {
  let hasFailed = false;
  for (const name of ['stdout', 'stderr'] as const) {
    const stream = process[name];
    if (fstatSync(stream.fd).isFile()) writeInFull(stream);
    stream.on('error', (error: Error) => {
      if (hasFailed || isClosedPipe(error)) return;
      hasFailed = true;
      console.error(`Cannot write to ${name} (${messageOf(error)}). The output is incomplete.`);
    });
  }
  process.on('exit', (code) => {
    if (hasFailed && code === 0) process.exitCode = 1;
  });
}

/** Node takes a partial write to a file for a success, which is what a disk that fills up gives. */
function writeInFull(stream: NodeJS.WriteStream & { fd: number }): void {
  stream._write = (chunk: Buffer, _encoding, done): void => {
    try {
      writeFileSync(stream.fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}
