import type { Log } from '../../base/log';
import { MIRROR, PROXY, REGISTRY } from '../../model/plan/names';
import type { SharedSetupLab } from '../../model/steps/lab';
import { ClientSetup } from './host';
import { mirrorSshCommands } from './mirror-ssh';
import { configureProxy } from './proxy';
import { configureRegistry } from './registry';
import { SetupSession } from './session';

/** Sets up a host that is no tenant's. It is safe to repeat. */
export function configureSharedHost(lab: SharedSetupLab, id: string, log: Log): Promise<void> {
  if (id === PROXY) return configureProxy(lab, log);
  if (id === REGISTRY) return configureRegistry(lab, log);
  const session = new SetupSession(lab, log);
  return session.forEach([id], async () =>
    new ClientSetup(session).configure(id, id === MIRROR ? mirrorSshCommands(lab) : []),
  );
}
