import { HoplabError } from '../errors';
import type { Lab } from '../manifest/types';
import { PROXY } from '../plan/names';
import type { Host } from '../plan/types';
import { get } from '../records';
import type { SshConnection } from '../ssh/connection';
import { SshError } from '../ssh/errors';
import { accountCommands } from './accounts';
import { deniedDomains, mirrorsOf, permitMirrors, readMirrorList } from './mirrors';
import { proxyClientCommands } from './proxy-settings';
import { call, runScript } from './script';
import { type Log, SetupSession } from './session';

/** Sets up a tenant's hops and nodes side by side. It is safe to repeat. */
export function configureTenant(lab: Lab, tenant: string, log: Log): Promise<void> {
  const { plan, instances } = lab.manifest;
  const { hops, nodes } = get(plan.tenants, tenant);
  const session = new SetupSession(lab, log);
  const images = new Map<string, Promise<void>>();

  return session.forEach([...hops, ...nodes], async (id) => {
    const host = get(plan.hosts, id);
    const connection = await session.booted(id);
    const { imageId } = get(instances, id);
    if (!images.has(imageId)) images.set(imageId, learnMirrors(session, tenant, imageId, connection));
    await images.get(imageId);

    await runScript(connection, 'set up its accounts', [
      ...accountCommands(lab, host),
      ...proxyClientCommands(lab, tenant),
    ]);
    if (host.packages.length > 0) await installPackages(session, host, connection);
    log(`${id}: set up`);
  });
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

async function installPackages(session: SetupSession, host: Host, connection: SshConnection): Promise<void> {
  const started = Date.now();
  try {
    await runScript(connection, 'install its packages', [call('install_packages', ...host.packages)]);
  } catch (error) {
    if (error instanceof SshError || !(error instanceof HoplabError)) throw error;
    const { address } = get(session.lab.manifest.instances, host.id);
    const denied = await deniedDomains(await session.connect(PROXY), address, (Date.now() - started) / 1000);
    const advice =
      denied.length > 0
        ? `squid denied: ${denied.join(', ')}\n  Remedy: add those to tenants.${host.tenant}.allow and deploy again`
        : 'squid denied nothing.\n  Remedy: check the names in packages and deploy again';
    throw new HoplabError(`${error.message}\n  ${advice}`);
  }
}
