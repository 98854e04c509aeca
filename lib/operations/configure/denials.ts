import { HoplabError } from '../../base/errors';
import { get } from '../../base/records';
import type { Chain } from '../../clients/ssh/chain';
import type { SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';
import { quote } from '../../clients/ssh/shell';
import { runScript } from '../../hosts/shell/script';
import { ACCESS_LOG } from '../../hosts/squid/config';
import { clientOf } from '../../model/plan/clients';
import { hostNamesIn } from '../../model/plan/domains';
import { layoutOf } from '../../model/plan/layout';
import { PROXY } from '../../model/plan/names';
import type { DialHost } from '../../model/plan/needs';
import type { DialLab } from '../../model/steps/lab';

const WITHOUT_PROXY = {
  ipv6: "check the packages' names, and that their servers have IPv6 addresses",
  disconnected: 'a disconnected lab downloads nothing, so use an image that has it installed',
};

/** When work that downloads on `host` fails, adds the domains that squid denied to it meanwhile. */
export async function explainingDenials<T>(
  chain: Pick<Chain, 'connect'>,
  lab: DialLab,
  host: DialHost,
  work: () => Promise<T>,
): Promise<T> {
  const started = Date.now();
  try {
    return await work();
  } catch (error) {
    if (error instanceof SshError || !(error instanceof HoplabError)) throw error;
    const { plan, instances } = lab.manifest;
    if (!plan.proxy)
      throw new HoplabError(
        `${error.message}\n  Remedy: ${WITHOUT_PROXY[layoutOf(plan).leavesByIpv6 ? 'ipv6' : 'disconnected']}`,
      );
    // Behind a load balancer, the log knows a client only by its user name.
    const client = layoutOf(plan).hasBalancer ? clientOf(host) : get(instances, host.id).address;
    const denied = await deniedDomains(await chain.connect(PROXY), client, (Date.now() - started) / 1000);
    const advice =
      denied.length > 0
        ? `squid denied: ${denied.join(', ')}\n  Remedy: add those to ${host.tenant === undefined ? 'proxy' : `tenants.${host.tenant}`}.allow and deploy again`
        : "squid denied nothing.\n  Remedy: check the packages' names and versions, and deploy again";
    throw new HoplabError(`${error.message}\n  ${advice}`);
  }
}

async function deniedDomains(proxy: SshConnection, client: string, seconds: number): Promise<string[]> {
  // Squid adds to the tag, as in TCP_DENIED_ABORTED when the client hangs up before the end of the answer.
  const isDenied = '$4 ~ /^TCP_DENIED[A-Z_]*\\/403/';
  const program = `$1 >= since && ($3 == client || $8 == client) && ${isDenied} { print $7 }`;
  const command = `awk -v since=$(($(date +%s) - ${Math.ceil(seconds)} - 1)) -v client=${quote(client)} ${quote(program)} ${ACCESS_LOG}`;
  return hostNamesIn(await runScript(proxy, 'read its access log', [command]));
}
