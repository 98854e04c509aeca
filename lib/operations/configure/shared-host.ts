import type { Log } from '../../base/log';
import { get } from '../../base/records';
import { MIRROR, PROXY, REGISTRY } from '../../model/plan/names';
import type { SharedSetupLab } from '../../model/steps/lab';
import { LinuxSetup } from './linux-host';
import { mirrorSshCommands } from './mirror-ssh';
import { configureProxy } from './proxy';
import { configureRegistry } from './registry';
import { SetupSession } from './session';

/** Sets up a host that is no tenant's. It is safe to repeat. */
export function configureSharedHost(lab: SharedSetupLab, id: string, log: Log): Promise<void> {
  if (id === PROXY) return configureProxy(lab, log);
  if (id === REGISTRY) return configureRegistry(lab, log);
  const session = new SetupSession(lab, log);
  return session.forEach([id], async () => {
    const commands = id === MIRROR ? mirrorSshCommands(lab) : [];
    await new LinuxSetup(session).configure(
      get(lab.manifest.plan.hosts, id),
      await session.booted(id),
      commands,
    );
    log(`${id}: set up`);
  });
}
