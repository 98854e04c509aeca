import type { Lab } from '../manifest/types';
import { PROXY } from '../plan/names';
import type { Host } from '../plan/types';
import { get } from '../records';
import type { SshConnection } from '../ssh/connection';
import { accountCommands } from './accounts';
import { explainingDenials } from './denials';
import { mirrorsOf, permitMirrors, readMirrorList } from './mirrors';
import { proxyClientCommands } from './proxy-settings';
import { call, runScript } from './script';
import { type Log, SetupSession } from './session';
import { configureWindowsNode } from './windows-node';

/** Sets up a tenant's hops and nodes side by side. It is safe to repeat. */
export function configureTenant(lab: Lab, tenant: string, log: Log): Promise<void> {
  const { plan, instances } = lab.manifest;
  const { hops, nodes } = get(plan.tenants, tenant);
  const session = new SetupSession(lab, log);
  const images = new Map<string, Promise<void>>();

  return session.forEach([...hops, ...nodes], async (id) => {
    const host = get(plan.hosts, id);
    const connection = await session.booted(id);
    if (host.os === 'windows') await configureWindowsNode(session, host, tenant, connection);
    else {
      const { imageId } = get(instances, id);
      if (!images.has(imageId)) images.set(imageId, learnMirrors(session, tenant, imageId, connection));
      await images.get(imageId);
      await configureLinuxHost(session, host, tenant, connection);
    }
    log(`${id}: set up`);
  });
}

async function configureLinuxHost(
  session: SetupSession,
  host: Host,
  tenant: string,
  connection: SshConnection,
): Promise<void> {
  const { lab } = session;
  await runScript(connection, 'set up its accounts', [
    ...accountCommands(lab, host),
    ...proxyClientCommands(lab, tenant),
  ]);
  if (host.packages.length === 0) return;
  await explainingDenials(session, lab, host, () =>
    runScript(connection, 'install its packages', [call('install_packages', ...host.packages)]),
  );
}

async function learnMirrors(
  session: SetupSession,
  tenant: string,
  image: string,
  host: SshConnection,
): Promise<void> {
  const proxy = await session.connect(PROXY);
  if ((await readMirrorList(proxy, tenant)).images.includes(image)) return;
  const mirrors = await mirrorsOf(host);
  await permitMirrors(proxy, tenant, image, mirrors);
  session.log(`${tenant}: package mirrors permitted for ${image}: ${mirrors.join(', ') || 'none'}`);
}
