import { existsSync, readFileSync, rmSync } from 'node:fs';
import { HoplabError, InputError } from '../../base/errors';
import { readTokenSecrets } from '../../lab/state/lab';
import { cdktfCommand, labCommand } from '../../lab/state/stacks';
import { jobsRunInLab } from '../../model/plan/cluster';
import { namespaceName, stackName } from '../../model/plan/names';
import type { DeployedLab } from '../../model/stored/manifest';
import { callerCredentials } from './credentials';
import type { InstallerHost } from './installer-host';
import { findClusters } from './living-clusters';
import { infraIdIn, isNamedAsOwn, rebuildMetadata, vpcOf } from './metadata';
import { checkVersion, copyProgram, findProgram, hashOnHost } from './programs';
import { describeEnd, followRun, keptFile, runStatus, startRun } from './runs';
import { clusterFile } from './settings';

export interface UninstallOptions {
  /** @default the one on the host, or else openshift-install from PATH */
  readonly installer?: string;
  /** @default each cluster whose metadata is saved, or that is named as the lab's own */
  readonly infraId?: string;
}

/** Returns what to tell the user. */
export async function uninstall(host: InstallerHost, options: UninstallOptions): Promise<string> {
  const { lab } = host;
  const name = lab.manifest.plan.lab;
  await refuseWhileNamespacesLive(lab);
  const earlier = await runStatus(host);
  if (earlier.isRunning && earlier.action !== 'uninstall') {
    throw new HoplabError(
      'An install is under way. Wait for its end, or stop it first:\n' +
        `  npx hoplab ssh ${name} installer -- sudo systemctl stop hoplab-openshift`,
    );
  }
  if (earlier.isRunning) {
    host.log('Attaching to the uninstall that is running on the host.');
    await followRun(host);
  }

  const credentials = await callerCredentials(lab);
  const own = await ownMetadata(host);
  const targets = await findTargets(host, own, options.infraId);
  if (targets.size > 0) await provideInstaller(host, options.installer);
  for (const [infraId, metadata] of targets) {
    host.log(`Destroying ${infraId}. This goes on if you leave.`);
    await startRun(host, 'uninstall', credentials, { 'cluster/metadata.json': metadata });
    const end = await followRun(host);
    if (end.code !== 0) throw new HoplabError(`${describeEnd(end)}\nRun this again to go on.`);
  }

  const left = await findClusters(vpcOf(lab));
  const stuck = left.find(({ infraId, owned }) => targets.has(infraId) && owned.length > 0);
  if (stuck) {
    throw new HoplabError(
      `The installer has left ${stuck.owned.join(', ')} of ${stuck.infraId}. Run this again.`,
    );
  }
  if ([...own.keys()].every((infraId) => targets.has(infraId))) {
    await host.call("remove the cluster's files", 'forget_run');
    for (const file of ['kubeconfig', 'kubeadmin-password', 'metadata.json'] as const) {
      rmSync(clusterFile(lab, file), { force: true });
    }
  }
  const removed = [...targets.keys()].map((infraId) => `Removed the cluster ${infraId}.`);
  const other = left.find(({ infraId }) => !targets.has(infraId));
  if (!other || options.infraId !== undefined) return removed.join('\n') || `${name} has no cluster.`;
  const advice =
    `The cluster ${other.infraId} is in the lab's VPC, and is not named as the lab's own. ` +
    `If it is OpenShift and may go, run this again with --infra-id ${other.infraId}.`;
  throw new HoplabError([...removed, advice].join('\n'));
}

/** With the cluster gone, Terraform could neither read nor destroy them. */
export async function refuseWhileNamespacesLive({ manifest: { plan } }: DeployedLab): Promise<void> {
  const tenants = jobsRunInLab(plan) ? Object.keys(await readTokenSecrets(plan.lab)) : [];
  if (tenants.length === 0) return;
  const namespaces = tenants.map((tenant) => namespaceName(plan.lab, tenant)).join(', ');
  throw new HoplabError(
    [
      `${stackName(plan.lab, 'cluster')} still has namespaces in this cluster: ${namespaces}. The order is:`,
      `  ${cdktfCommand('destroy', plan.lab, 'cluster')}`,
      `  npx hoplab openshift uninstall ${plan.lab}`,
      `  ${labCommand('destroy', plan.lab)}`,
    ].join('\n'),
  );
}

/** The installer's own metadata, from the host and from this machine, by infra id. */
async function ownMetadata(host: InstallerHost): Promise<Map<string, string>> {
  const file = clusterFile(host.lab, 'metadata.json');
  const texts = [await keptFile(host, 'metadata.json'), existsSync(file) ? readFileSync(file, 'utf8') : ''];
  return new Map(
    texts.flatMap((text) => {
      const infraId = infraIdIn(host.lab, text);
      return infraId ? [[infraId, text] as const] : [];
    }),
  );
}

async function findTargets(
  { lab, log }: InstallerHost,
  own: ReadonlyMap<string, string>,
  wanted?: string,
): Promise<Map<string, string>> {
  const found = (await findClusters(vpcOf(lab))).map(({ infraId }) => infraId);
  if (wanted !== undefined && !found.includes(wanted)) {
    throw new InputError(
      `--infra-id: the lab's VPC has no "${wanted}". It has: ${found.join(', ') || 'none'}.`,
    );
  }
  const ids = wanted ? [wanted] : [...own.keys(), ...found.filter((id) => isNamedAsOwn(lab, id))];
  for (const id of ids)
    if (!own.has(id)) log(`No metadata of ${id} is saved, so it is rebuilt from its tags.`);
  return new Map(ids.map((id) => [id, own.get(id) ?? rebuildMetadata(lab, id)]));
}

async function provideInstaller(host: InstallerHost, given?: string): Promise<void> {
  if (given === undefined && (await hashOnHost(host, 'openshift-install'))) return;
  const program = findProgram('openshift-install', given);
  await copyProgram(host, program);
  await checkVersion(host, program);
}
