import { requireCapableMachine } from '../requirements';
import { type Artifact, ensureBuilt } from './cache';
import { guestRoot } from './guest-root';
import { installHostPackages } from './host';
import { repository } from './repository';
import { offlineTerraform, tools } from './tools';

async function buildInOrder(...artifacts: Artifact[]): Promise<void> {
  for (const artifact of artifacts) await ensureBuilt(artifact);
}

/** Installs whatever is missing. */
export async function setup(): Promise<void> {
  requireCapableMachine();
  await installHostPackages();
  // One half's failure lets the other finish, so that its work is kept.
  const results = await Promise.allSettled([
    buildInOrder(tools, offlineTerraform),
    buildInOrder(guestRoot, repository),
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
