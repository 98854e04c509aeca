// `hoplab sandbox job`. It runs as the operator, whose network reaches AWX and the cluster.
import { stripVTControlCharacters } from 'node:util';
import { driveJob } from './drive';
import { withLaunch } from './launch-source';
import type { JobOptions } from './options';
import { randomUid } from './pod';

export async function main(options: JobOptions): Promise<void> {
  const started = Date.now();
  const uid = randomUid();
  let output = '';
  const onOutput = (text: string): void => {
    const plain = stripVTControlCharacters(text);
    if (options.json) output += plain;
    else process.stdout.write(process.stdout.isTTY ? text : plain);
  };
  const outcome = await withLaunch(options, (launch) => driveJob(launch, options, uid, onOutput));
  const seconds = Math.round((Date.now() - started) / 100) / 10;
  const { status, explanation, traceback } = outcome;
  const summary = [`Job status: ${status} (UID ${uid}, ${seconds} s)`, explanation, traceback];
  console.log(
    options.json ? JSON.stringify({ ...outcome, output, uid, seconds }) : summary.filter(Boolean).join('\n'),
  );
  process.exitCode = status === 'successful' ? 0 : 1;
}
