import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { HoplabError } from '../../lib/base/errors';
import { packagePath } from '../../lib/base/package-files';
import { lastLines } from '../run';
import { SYSTEM_PATH } from '../setup/host';
import { toolPath } from '../toolchain';
import { kubeconfigOf } from './kubeconfig';
import type { Launch } from './launch';
import type { JobOptions } from './options';
import { jobPod, withUid } from './pod';
import { runnerInput } from './runner';

/** AWX's `status`, `job_explanation` and `result_traceback`. */
export interface Outcome {
  readonly status: string;
  readonly explanation: string;
  readonly traceback: string;
}

/** Runs the job in a pod with this UID. driver.py holds the deadlines. */
export async function driveJob(
  launch: Launch,
  options: JobOptions,
  uid: number,
  onOutput: (text: string) => void,
): Promise<Outcome> {
  const pod = withUid(jobPod(launch, options.image), uid);
  const kubeconfig = kubeconfigOf(launch.cluster, pod.metadata.namespace);
  const request = JSON.stringify({ ...runnerInput(launch, options), pod, kubeconfig });

  const driver = spawn(toolPath('in-job-image'), ['python3', packagePath('sandbox/jobs/driver.py')], {
    cwd: options.playbook ? dirname(options.playbook) : '/',
    env: { PATH: SYSTEM_PATH, LANG: 'C.UTF-8', HOME: '/root' },
  });
  await once(driver, 'spawn');
  // The driver cancels the job, so that no pod stays behind.
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => driver.kill(signal));
  // A driver that leaves without reading is judged by what it says.
  driver.stdin.on('error', () => undefined).end(request);
  const complaints = text(driver.stderr);
  let outcome: Outcome | undefined;
  for await (const line of createInterface(driver.stdout)) {
    const message = JSON.parse(line) as { output?: string; outcome?: Outcome };
    if (message.output) onOutput(`${message.output.replaceAll('\r\n', '\n').replace(/\r$/, '')}\n`);
    outcome ??= message.outcome;
  }
  if (!outcome) throw new HoplabError(`The job's driver broke off: ${lastLines(await complaints, 1)}`);
  return outcome;
}
