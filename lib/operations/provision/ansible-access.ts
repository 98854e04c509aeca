import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Log } from '../../base/log';
import { makePrivateFolder } from '../../base/private-files';
import { get } from '../../base/records';
import { loopback } from '../../clients/tunnel/addresses';
import { openTunnel } from '../../clients/tunnel/open-tunnel';
import { socketsFolder } from '../../lab/access/key-agent';
import { accessPath, type ExportedLab } from '../../lab/access/key-files';
import { writeSshConfig } from '../../lab/access/ssh-config';
import { labSpec } from '../../lab/access/tunnel-spec';
import { writeInventory } from '../../lab/inventory/workstation';
import { nodesOf } from '../../model/plan/hosts';
import { usesWinRm } from '../../model/settings/systems';

const EXIT_TIMEOUT_MS = 10_000;

export interface AnsibleAccess {
  /** Only its owner can enter it, and it is removed with the keys in it. */
  readonly folder: string;
  readonly inventory: string;
  readonly env: Readonly<Record<string, string>>;
}

/** The tenant's inventory over one shared chain, until `closed`. Ansible logs in to the nodes as the tenant's user. */
export async function openAnsibleAccess(
  whole: ExportedLab,
  tenant: string,
  closed: AbortSignal,
  log: Log,
): Promise<AnsibleAccess> {
  const { plan } = whole.manifest;
  const parent = accessPath(whole, 'provision');
  makePrivateFolder(parent);
  const folder = mkdtempSync(join(parent, `${tenant}.`));
  closed.addEventListener('abort', () => rmSync(folder, { recursive: true, force: true }));
  const lab = { ...whole, folder };

  const ssh = writeSshConfig(lab, 'operator');
  // Every shared login rides on that to the first hop, and ends with it.
  const first = ssh.hosts.get(get(plan.tenants, tenant).hops[0] ?? '');
  const exit = ['-F', '/dev/null', '-S', `${socketsFolder()}/${first?.digest}`, '-O', 'exit', 'hop'];
  closed.addEventListener('abort', () => spawnSync('ssh', exit, { timeout: EXIT_TIMEOUT_MS }));

  if (!nodesOf(plan, get(plan.tenants, tenant)).some(usesWinRm))
    return { folder, inventory: writeInventory(lab, tenant, { ssh }).file, env: {} };
  // On any free port, since the user's own tunnel may hold the tenant's.
  const spec = { ...labSpec(lab, tenant, true), socks: loopback(undefined, 0) };
  const { socks } = await openTunnel(spec, closed, log);
  const socksPort = 'port' in socks ? socks.port : undefined;
  return { folder, inventory: writeInventory(lab, tenant, { ssh, socksPort }).file, env: spec.env };
}
