import { messageOf } from '../../base/errors';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { askProxy, UNLISTED_SITE, webRequest } from '../../hosts/squid/client';
import { CONFIG_FILE, squidConfig } from '../../hosts/squid/config';
import { configureCommand, deployCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed } from '../../lab/findings';
import { PROXY } from '../../model/plan/names';
import { PROXY_PORT } from '../../model/plan/ports';
import type { Plan } from '../../model/plan/types';
import type { Manifest } from '../../model/stored/manifest';

/** The other hosts' checks through squid rely on this one. */
export const SQUID_CHECK = 'squid';

const COMMAND_TIMEOUT_MS = 30_000;

export const restoreSquid = (plan: Plan): string =>
  `${configureCommand(plan)} restores squid's settings and starts it`;

/** Checks squid on the proxy itself, where no route or security group can be to blame. */
export function squidChecks(manifest: Manifest, proxy: SshConnection): Checks {
  const remedy = restoreSquid(manifest.plan);
  return {
    [SQUID_CHECK]: () =>
      proxy
        .forward({ name: PROXY, address: get(manifest.instances, PROXY).address, port: PROXY_PORT })
        .then((stream) => askProxy(stream, webRequest(UNLISTED_SITE)))
        .then(
          () => passed(),
          (error: unknown) => failed(`it is not serving (${messageOf(error)})`, remedy),
        ),
    // Covers the rules that no probe can show, such as the one against instance metadata.
    'squid settings': async () => {
      const { stdout } = await proxy.exec(`cat ${CONFIG_FILE}`, { timeoutMs: COMMAND_TIMEOUT_MS });
      return stdout === squidConfig(manifest)
        ? passed()
        : failed(
            `${CONFIG_FILE} is not as deployed`,
            `${remedy}. If you have upgraded hoplab since the last deploy, run ${deployCommand(manifest.plan)} instead`,
          );
    },
  };
}
