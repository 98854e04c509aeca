import type { Lab } from '../manifest/types';
import { MIRROR } from '../plan/names';
import { get } from '../records';
import { accountCommands } from './accounts';
import { explainingDenials } from './denials';
import { mirrorSshCommands } from './mirror-ssh';
import { proxyClientCommands } from './proxy-settings';
import { call, runScript } from './script';
import { type Log, SetupSession } from './session';

/** Sets up the host that the tenants share. It is safe to repeat. */
export function configureMirror(lab: Lab, log: Log): Promise<void> {
  const host = get(lab.manifest.plan.hosts, MIRROR);
  const session = new SetupSession(lab, log);

  return session.forEach([MIRROR], async () => {
    const mirror = await session.booted(MIRROR);
    await runScript(mirror, 'set up its accounts and keys', [
      ...accountCommands(lab, host),
      ...proxyClientCommands(lab),
      ...mirrorSshCommands(lab),
    ]);
    await explainingDenials(session, lab, host, () =>
      runScript(mirror, 'install its packages', [call('install_packages', ...host.packages)]),
    );
    log(`${MIRROR}: set up`);
  });
}
