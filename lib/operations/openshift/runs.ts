/** Starting and following the unit that runs the installer. */
import { randomUUID } from 'node:crypto';
import { packageText } from '../../base/package-files';
import type { Credentials } from '../../clients/aws/client';
import { quote } from '../../clients/ssh/shell';
import { lines } from '../../hosts/shell/script';
import type { InstallerHost } from './installer-host';
import { installerProxyVariables } from './proxy';

/** A wait goes on with an install whose cluster is late. */
export type Action = 'install' | 'wait' | 'uninstall';
/** By their paths in the run's folder. */
export type RunFiles = Readonly<Record<string, string | Buffer>>;

export interface RunStatus {
  readonly action: Action | 'none';
  readonly isRunning: boolean;
  /** An install waits at `prepared` until its metadata is saved. Before `approved` it makes nothing in AWS. */
  readonly stage: 'preparing' | 'prepared' | 'approved';
  /** Left out while it runs, and if it was cut off. */
  readonly code?: number;
}

export async function runStatus(host: InstallerHost): Promise<RunStatus> {
  return parseStatus(await host.call('look for an earlier run', 'run_status'));
}

export async function startRun(
  host: InstallerHost,
  action: Action,
  { accessKeyId, secretAccessKey, sessionToken }: Credentials,
  files: RunFiles,
): Promise<void> {
  const variables = Object.entries({
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    ...(sessionToken && { AWS_SESSION_TOKEN: sessionToken }),
    AWS_REGION: host.lab.manifest.plan.region,
    AWS_STS_REGIONAL_ENDPOINTS: 'regional',
    AWS_EC2_METADATA_DISABLED: 'true',
    ...installerProxyVariables(host.lab),
  }).map(([name, value]) => `export ${name}=${quote(value)}`);
  const base64 = (content: string | Buffer): string => Buffer.from(content).toString('base64');
  const script = base64(packageText('lib/operations/openshift/run.sh'));
  const pairs = Object.entries({ ...files, variables: lines(variables) }).flatMap(([name, content]) => [
    name,
    base64(content),
  ]);
  await host.call(`start the ${action}`, 'start_run', action, randomUUID(), script, ...pairs);
}

/** Prints the run's log from its first line until the run ends. */
export async function followRun(host: InstallerHost, onPrepared?: () => Promise<void>): Promise<RunStatus> {
  for (let seen = 0; ;) {
    const [first = '', ...news] = (await host.call('read the log', 'run_news', String(seen))).split('\n');
    for (const line of news.slice(0, -1)) host.log(line);
    seen += news.length - 1;
    const status = parseStatus(first);
    if (!status.isRunning) return status;
    if (status.stage === 'prepared') await onPrepared?.();
  }
}

export function keptFile(host: InstallerHost, name: string): Promise<string> {
  return host.call(`read ${name}`, 'kept_file', name);
}

/** Nothing unless the installer gathered one. */
export async function logBundle(host: InstallerHost): Promise<Buffer | undefined> {
  const pieces: Buffer[] = [];
  for (;;) {
    const piece = await host.call("fetch the bootstrap's logs", 'bundle_piece', String(pieces.length));
    if (!piece) return pieces.length > 0 ? Buffer.concat(pieces) : undefined;
    pieces.push(Buffer.from(piece, 'base64'));
  }
}

/** Whether a run ended with a cluster that lives, and may yet become ready. */
export function isLate({ action, isRunning, code }: RunStatus): boolean {
  return !isRunning && action === 'wait' && code !== 0;
}

export function describeEnd({ action, code }: RunStatus): string {
  return code === undefined
    ? `The ${action} was cut off, as by a restart of the installer's host.`
    : `The ${action} failed with exit code ${code}. /var/lib/hoplab/openshift/debug.log on the installer's host has more.`;
}

function parseStatus(line: string): RunStatus {
  const [action, life, stage, code] = line.trim().split(' ');
  return {
    action: action as RunStatus['action'],
    isRunning: life === 'running',
    stage: stage as RunStatus['stage'],
    ...(/^\d+$/.test(code ?? '') && { code: Number(code) }),
  };
}
