import { HoplabError } from '../../base/errors';
import type { Log } from '../../base/log';
import { get } from '../../base/records';
import { quote } from '../../clients/ssh/shell';
import { call, put, runScript } from '../../hosts/shell/script';
import { CONFIG_FILE, PASSWORD_FILE, squidConfig } from '../../hosts/squid/config';
import { packageServersOf } from '../../hosts/systems/linux/packages';
import { proxyClients } from '../../model/plan/clients';
import { PROXY } from '../../model/plan/names';
import type { SharedSetupLab } from '../../model/steps/lab';
import { permitLookups } from './package-lookups';
import { seedPackageServerCommands } from './package-servers';
import { SetupSession } from './session';
import { parseCommand, pullCommands, serviceCommands } from './squid-container';

const NEW_CONFIG = `${CONFIG_FILE}.new`;

/** Sets up the proxy. It comes first, because every other host gets its packages through it. */
export function configureProxy(lab: SharedSetupLab, log: Log): Promise<void> {
  const host = get(lab.manifest.plan.hosts, PROXY);
  const session = new SetupSession(lab, log);

  return session.forEach([PROXY], async () => {
    const proxy = await session.booted(PROXY);
    await session.setUp(host, proxy);
    const packageServers = await packageServersOf(proxy);
    await permitLookups(lab.manifest, proxy, packageServers);
    await runScript(proxy, 'set up squid', squidCommands(lab, packageServers));
    log(`proxy: squid is serving; package servers permitted: ${packageServers.join(', ') || 'none'}`);
  });
}

/** `packageServers` are those of the proxy's own image. */
export function squidCommands(lab: SharedSetupLab, packageServers: readonly string[]): string[] {
  const { plan, instances } = lab.manifest;
  if (!plan.proxy) throw new HoplabError(`${plan.lab} has no proxy.`);
  const { container } = plan.proxy;
  const config = squidConfig(lab.manifest);
  const clients = proxyClients(plan).map(({ name }) => name);
  return [
    ...(container === undefined ? ['group=proxy'] : pullCommands(container)),
    ...seedPackageServerCommands(clients, get(instances, PROXY).imageId, packageServers),
    ...passwordCommands(lab),
    put(NEW_CONFIG, config),
    ...(container === undefined
      ? [
          // The package starts squid at once, which must not serve a moment on its stock settings.
          `[ -f ${CONFIG_FILE} ] || ${put(CONFIG_FILE, config)}`,
          'spare_from_upgrades squid',
          call('install_packages', ...get(plan.hosts, PROXY).packages),
          `squid -k parse -f ${NEW_CONFIG}`,
        ]
      : [parseCommand(container, NEW_CONFIG), ...serviceCommands(container)]),
    `mv ${NEW_CONFIG} ${CONFIG_FILE}`,
    'reload_squid',
  ];
}

/** Hashed on the proxy. printf is built into bash, so no password becomes an argument of a process. */
function passwordCommands({ secrets }: SharedSetupLab): string[] {
  return [
    'hashes=',
    ...Object.entries(secrets.proxyPasswords).map(
      ([client, password]) =>
        `hashes+=${quote(client)}:$(printf %s ${quote(password)} | openssl passwd -6 -stdin)$'\\n'`,
    ),
    `put ${PASSWORD_FILE} 640 "root:$group" "$(printf %s "$hashes" | base64 -w0)"`,
  ];
}
