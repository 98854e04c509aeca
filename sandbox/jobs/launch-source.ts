import { readFileSync } from 'node:fs';
import { InputError, messageOf } from '../../lib/base/errors';
import { ApiClient } from '../../lib/clients/http/client';
import { AWX_HOST } from '../addresses';
import type { Launch } from './launch';
import type { JobOptions } from './options';

function readLaunch(file: string): Launch {
  let launch: Partial<Launch> | null;
  try {
    launch = JSON.parse(readFileSync(file, 'utf8')) as Partial<Launch> | null;
  } catch (error) {
    // A parser's message would quote the file, which holds secrets.
    throw new InputError(
      `Cannot read ${file}: ${error instanceof SyntaxError ? 'it is not JSON' : messageOf(error)}.`,
    );
  }
  const fields = ['jobId', 'podSpecOverride', 'cluster', 'machine', 'inventory'] as const;
  const missing = fields.filter((field) => (launch?.[field] ?? null) === null);
  if (missing.length > 0) throw new InputError(`${file} lacks ${missing.join(', ')}.`);
  return launch as Launch;
}

/** Does `work` with a launch from a file or from the AWX stand-in, which counts the job as running meanwhile. */
export async function withLaunch<T>(options: JobOptions, work: (launch: Launch) => Promise<T>): Promise<T> {
  if (options.launch) return work(readLaunch(options.launch));
  const { inventory, credential = inventory } = options;
  const awx = new ApiClient({
    name: 'the AWX stand-in',
    url: `https://${AWX_HOST}`,
    headers: { authorization: `Bearer ${process.env.AWX_TOKEN}` },
    ifRefused: 'start the sandbox again',
  });
  const answer = await awx.call('POST', '/sandbox/jobs/', { inventory, credential }, [400, 404, 409]);
  if (answer.status >= 400) {
    throw new InputError(`AWX cannot start the job: ${awx.parse<{ detail: string }>(answer).detail}`);
  }
  const launch = awx.parse<Launch>(answer);
  try {
    return await work(launch);
  } finally {
    await awx.call('DELETE', `/sandbox/jobs/${launch.jobId}/`);
  }
}
