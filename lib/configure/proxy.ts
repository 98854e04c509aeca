import type { Lab } from '../manifest/types';
import { PROXY } from '../plan/names';
import { get } from '../records';
import { CONFIG_FILE, PASSWORD_FILE, SHARED_LIST, squidConfig } from '../squid/config';
import { quote } from '../ssh/shell';
import { accountCommands } from './accounts';
import { mirrorsOf, seedMirrorCommands } from './mirrors';
import { call, put, runScript } from './script';
import { type Log, SetupSession } from './session';

/** Sets up the proxy. It comes first, because every other host gets its packages through it. */
export function configureProxy(lab: Lab, log: Log): Promise<void> {
  const { plan, instances } = lab.manifest;
  const host = get(plan.hosts, PROXY);
  const session = new SetupSession(lab, log);

  return session.forEach([PROXY], async () => {
    const proxy = await session.booted(PROXY);
    await runScript(proxy, 'set up its accounts', accountCommands(lab, host));
    const mirrors = await mirrorsOf(proxy);
    const config = squidConfig(plan);
    await runScript(proxy, 'set up squid', [
      ...seedMirrorCommands(
        [SHARED_LIST, ...Object.keys(plan.tenants)],
        get(instances, PROXY).imageId,
        mirrors,
      ),
      ...passwordCommands(lab),
      // The package starts squid at once, which must not serve a moment on its stock settings.
      `[ -f ${CONFIG_FILE} ] || ${put(CONFIG_FILE, config)}`,
      call('install_packages', ...host.packages),
      put(`${CONFIG_FILE}.new`, config),
      `squid -k parse -f ${CONFIG_FILE}.new`,
      `mv ${CONFIG_FILE}.new ${CONFIG_FILE}`,
      'reload_squid',
    ]);
    log(`proxy: squid is serving; package mirrors permitted: ${mirrors.join(', ') || 'none'}`);
  });
}

/** Hashed on the proxy. printf is built into bash, so no password becomes an argument of a process. */
function passwordCommands({ secrets }: Lab): string[] {
  return [
    'hashes=',
    ...Object.entries(secrets.proxyPasswords).map(
      ([tenant, password]) =>
        `hashes+=${quote(tenant)}:$(printf %s ${quote(password)} | openssl passwd -6 -stdin)$'\\n'`,
    ),
    `put ${PASSWORD_FILE} 640 root:proxy "$(printf %s "$hashes" | base64 -w0)"`,
  ];
}
