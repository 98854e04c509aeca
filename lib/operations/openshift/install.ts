import { HoplabError } from '../../base/errors';
import { writePrivateFile } from '../../base/private-files';
import { clusterDomain } from '../../model/plan/cluster';
import { appsRecordFiles } from './apps-record';
import { callerCredentials, checkCredentialsMode } from './credentials';
import { installConfig } from './install-config';
import type { InstallerHost } from './installer-host';
import { findClusters } from './living-clusters';
import { ownManifests, readManifests } from './manifests';
import { infraIdIn, vpcOf } from './metadata';
import { checkVersion, copyProgram, findProgram } from './programs';
import { requireRelease } from './release';
import { describeEnd, followRun, isLate, keptFile, logBundle, runStatus, startRun } from './runs';
import { clusterFile, openshiftOf } from './settings';

export interface InstallOptions {
  /** @default openshift-install from PATH */
  readonly installer?: string;
  /** @default oc from PATH */
  readonly oc?: string;
  /** A folder of manifests, or ccoctl's output. @default none */
  readonly manifests?: string;
}

/** Starts an install unless the host has one, and follows it to its end. Returns what to tell the user. */
export async function install(host: InstallerHost, options: InstallOptions): Promise<string> {
  const { lab } = host;
  const uninstall = `npx hoplab openshift uninstall ${lab.manifest.plan.lab}`;
  const earlier = await runStatus(host);
  if (earlier.action === 'uninstall' && earlier.isRunning) {
    throw new HoplabError(`An uninstall is under way. Follow it to its end first: ${uninstall}`);
  }
  if (isLate(earlier)) {
    await saveMetadata(host);
    await startRun(host, 'wait', await callerCredentials(lab), appsRecordFiles(lab));
  } else if (earlier.isRunning || earlier.stage === 'approved') {
    host.log(`Attaching to the install that ${earlier.isRunning ? 'is running' : 'has ended'} on the host.`);
    if (earlier.stage === 'approved') await saveMetadata(host);
  } else {
    await begin(host, options, uninstall);
  }

  const end = await followRun(host, async () => {
    await host.call('let the install go on', 'approve_run', await saveMetadata(host));
  });
  if (end.stage !== 'approved') {
    throw new HoplabError(
      `${describeEnd(end)}\nNothing was made in AWS. Mend the fault, then run this again.`,
    );
  }
  // Also after a failure, when they are the way to find out why.
  for (const name of ['kubeconfig', 'kubeadmin-password'] as const) {
    const text = await keptFile(host, name);
    if (text) writePrivateFile(clusterFile(lab, name), text);
  }
  if (end.code !== 0) {
    const startOver = `What it made is still in AWS, and is billed. To start over, first run: ${uninstall}`;
    const facts = isLate(end)
      ? [
          'The cluster is up, but is not ready yet. The log above says what it waits for. To wait longer, run this again.',
        ]
      : [describeEnd(end), ...(await saveLogBundle(host))];
    throw new HoplabError([...facts, startOver].join('\n'));
  }
  return [
    `Console: https://console-openshift-console.apps.${clusterDomain(openshiftOf(lab))}`,
    `Kubeconfig: ${clusterFile(lab, 'kubeconfig')}`,
    `Password of kubeadmin: ${clusterFile(lab, 'kubeadmin-password')}`,
  ].join('\n');
}

async function begin(host: InstallerHost, options: InstallOptions, uninstall: string): Promise<void> {
  const { lab } = host;
  const programs = [findProgram('openshift-install', options.installer), findProgram('oc', options.oc)];
  const { text, warnings } = installConfig(lab);
  const manifests = options.manifests === undefined ? undefined : readManifests(options.manifests);
  checkCredentialsMode(lab, await callerCredentials(lab), manifests !== undefined);
  const [other] = await findClusters(vpcOf(lab));
  if (other) {
    throw new HoplabError(
      `The cluster ${other.infraId} is in this lab already, in whole or in part. To replace it, first run: ${uninstall}`,
    );
  }

  for (const warning of warnings) host.log(`Warning: ${warning}`);
  for (const program of programs) {
    await copyProgram(host, program);
    await checkVersion(host, program);
  }
  await requireRelease(host);
  // Again, because the copy may have used up much of their time.
  const credentials = await callerCredentials(lab);
  checkCredentialsMode(lab, credentials, manifests !== undefined);
  await startRun(host, 'install', credentials, {
    'cluster/install-config.yaml': text,
    ...manifests,
    ...ownManifests(lab),
    ...appsRecordFiles(lab),
  });
  host.log('The install goes on if you leave. Run this again to attach to it.');
}

/** Returns the cluster's infra id. */
async function saveMetadata(host: InstallerHost): Promise<string> {
  const text = await keptFile(host, 'metadata.json');
  const infraId = infraIdIn(host.lab, text);
  if (!infraId) throw new HoplabError("The installer's metadata.json names no cluster in the lab's region.");
  const file = clusterFile(host.lab, 'metadata.json');
  writePrivateFile(file, text);
  host.log(`Saved the metadata of ${infraId} in ${file}.`);
  return infraId;
}

/** Returns what to tell the user, which is nothing if there is no bundle. */
async function saveLogBundle(host: InstallerHost): Promise<string[]> {
  const bundle = await logBundle(host);
  if (!bundle) return [];
  const file = clusterFile(host.lab, 'log-bundle.tar.gz');
  writePrivateFile(file, bundle);
  return [`The bootstrap's logs are in ${file}. They may hold secrets, so look before you share them.`];
}
