import type { Log } from '../../base/log';
import { get } from '../../base/records';
import type { SetupLab } from '../../model/steps/lab';
import { LinuxSetup } from './linux-host';
import { SetupSession } from './session';
import { configureWindowsNode } from './windows-node';

/** Sets up a tenant's hops and nodes side by side. It is safe to repeat. */
export function configureTenant(lab: SetupLab, tenant: string, log: Log): Promise<void> {
  const { plan } = lab.manifest;
  const { hops, nodes } = get(plan.tenants, tenant);
  const session = new SetupSession(lab, log);
  const linux = new LinuxSetup(session);

  return session.forEach([...hops, ...nodes], async (id) => {
    const host = get(plan.hosts, id);
    const connection = await session.booted(id);
    if (host.os === 'windows') await configureWindowsNode(session, host, tenant, connection);
    else await linux.configure(host, connection);
    log(`${id}: set up`);
  });
}
