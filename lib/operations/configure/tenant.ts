import type { Log } from '../../base/log';
import { get } from '../../base/records';
import type { SetupLab } from '../../model/steps/lab';
import { ClientSetup } from './host';
import { SetupSession } from './session';

/** Sets up a tenant's hops and nodes side by side. It is safe to repeat. */
export function configureTenant(lab: SetupLab, tenant: string, log: Log): Promise<void> {
  const { hops, nodes } = get(lab.manifest.plan.tenants, tenant);
  const session = new SetupSession(lab, log);
  const setup = new ClientSetup(session);
  return session.forEach([...hops, ...nodes], (id) => setup.configure(id));
}
