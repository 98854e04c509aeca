import { registryPackage } from '../company/registry-package';
import { requireCapableMachine } from '../requirements';
import { type Artifact, ensureBuilt } from './cache';
import { containerRuntime } from './container-runtime';
import { coreOsParts } from './coreos';
import { dnfParts } from './dnf';
import { guestRoot } from './guest-root';
import { installHostPackages } from './host';
import { jobImage, jobImageShim } from './job-image';
import { octopusRepository } from './octopus-repository';
import { puppetRoot } from './puppet-root';
import { puppetState } from './puppet-state';
import { repository } from './repository';
import { offlineTerraform, tools } from './tools';

async function buildInOrder(...artifacts: Artifact[]): Promise<void> {
  for (const artifact of artifacts) await ensureBuilt(artifact);
}

/** Installs whatever is missing. */
export async function setup({ puppet, pods } = { puppet: true, pods: true }): Promise<void> {
  requireCapableMachine();
  await installHostPackages();
  // One chain's failure lets the others finish, so that their work is kept.
  const results = await Promise.allSettled([
    buildInOrder(tools, offlineTerraform),
    buildInOrder(guestRoot, repository, octopusRepository, coreOsParts, dnfParts),
    buildInOrder(registryPackage),
    puppet ? buildInOrder(puppetRoot, puppetState) : undefined,
    pods ? buildInOrder(jobImage, jobImageShim, containerRuntime) : undefined,
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
