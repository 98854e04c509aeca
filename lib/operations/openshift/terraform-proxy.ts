/** The kubernetes provider cannot dial SSH, so a process of hoplab's serves it a proxy for as long as Terraform runs. */
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { HoplabError, messageOf } from '../../base/errors';
import { apiDeadlineMs } from '../../clients/http/client';
import { withApiProxy } from '../../lab/access/api-proxy';
import { readLab } from '../../lab/state/lab';
import { statePlaceOf } from '../../lab/state/place';
import { REGISTRATION_VARIABLE, SAVED_PLAN_VARIABLE, type SavedPlan } from '../../model/steps/variables';

export interface ProxyInput {
  readonly lab: string;
  readonly terraformPid: number;
}

interface Report {
  readonly url?: string;
  readonly fault?: string;
}

const POLL_MS = 200;

/** For the program of an `external` data source. Returns the proxy's URL. */
export async function startTerraformProxy(lab: string): Promise<string> {
  // This program's parent is a provider, which Terraform ends after the plan and starts anew for the apply.
  const input: ProxyInput = { lab, terraformPid: parentOf(process.ppid) };
  const args = ['hook', '--project', '.', '--state', JSON.stringify(statePlaceOf(lab)), 'proxy-api'];
  const child = fork(process.argv[1] ?? '', args, {
    // After Ctrl-C, Terraform still finishes the calls that it has begun.
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    env: { ...process.env, [REGISTRATION_VARIABLE]: JSON.stringify(input) },
  });
  const [{ url, fault }] = await Promise.race([
    once(child, 'message') as Promise<[Report]>,
    once(child, 'disconnect').then((): [Report] => [{ fault: 'its process ended' }]),
    sleep<[Report]>(apiDeadlineMs(), [{ fault: 'it did not start in time' }], { ref: false }),
  ]);
  if (child.connected) child.disconnect();
  child.unref();
  if (url) return url;
  child.kill();
  throw new HoplabError(`Cannot open the way to the cluster's API through the lab: ${fault}`);
}

/** The process that `startTerraformProxy` starts. */
export async function serveTerraformProxy({ lab, terraformPid }: ProxyInput): Promise<void> {
  const report = (message: Report): unknown => process.connected && process.send?.(message);
  try {
    await withApiProxy(await readLab(lab), async (url) => {
      report({ url });
      while (isAlive(terraformPid) || awaitsApply()) await sleep(POLL_MS);
    });
  } catch (error) {
    report({ fault: messageOf(error) });
  }
}

/** Slim Linux images have no ps, and macOS has no /proc. */
function parentOf(pid: number): number {
  const status = `/proc/${pid}/status`;
  if (existsSync(status)) return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(status, 'utf8'))?.[1]);
  return Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(pid)], { encoding: 'utf8' }));
}

/** A saved plan names this proxy, and is applied by another run of Terraform. */
function awaitsApply(): boolean {
  const { file, pid } = JSON.parse(process.env[SAVED_PLAN_VARIABLE] ?? '{}') as Partial<SavedPlan>;
  return file !== undefined && pid !== undefined && existsSync(file) && isAlive(pid);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
