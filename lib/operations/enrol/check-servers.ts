import { requireAll } from '../../base/errors';
import { get } from '../../base/records';
import { Awx } from '../../clients/awx/api';
import type { Chain } from '../../clients/ssh/chain';
import { withOperatorChain } from '../../lab/access/routes';
import { type AnyAccess, endpointsOf, SERVER_NAMES, serversOf } from '../../model/enrolment';
import type { Expected } from '../../model/enrolment/types';
import { PROXY, qualifiedName } from '../../model/plan/names';
import type { ServerName } from '../../model/settings/types';
import type { OutsideServers } from '../../model/steps/inputs';
import type { ServersLab } from '../../model/steps/lab';
import { skipsServers } from '../../model/steps/switches';
import { openServer } from './servers';

/** Runs before anything is built. Of a server that is reached through the lab, only the credentials are read. */
export async function checkOutsideServers({ dnsZone, awx, ...servers }: OutsideServers): Promise<void> {
  // Otherwise a server that is gone for good would block the deploy that removes its nodes.
  if (skipsServers()) return;
  const calls = SERVER_NAMES.map(async (name) => {
    const given = servers[name];
    if (!given) return;
    const { access, ...expected } = 'access' in given ? given : { access: given };
    await checkServer(name, access, qualifiedName(PROXY, dnsZone), undefined, expected);
  });
  await requireAll(
    [...calls, awx && Awx.open(awx).then((api) => api.requireSuperuser())],
    'No host was built, because a server failed its check:',
    'Mend that, and deploy again.',
  );
}

/**
 * Calls the servers by way of the lab, before any destroy hook is made. A hook that named a wrong server or
 * space could never succeed, and so would block the deploy that mends the name.
 */
export async function checkServers(lab: ServersLab): Promise<void> {
  const { plan } = lab.manifest;
  await withOperatorChain(lab, async (chain) => {
    for (const { name, part } of serversOf(plan))
      await checkServer(name, part.access, qualifiedName(PROXY, plan.dnsZone), chain);
  });
}

/** With no chain, it leaves out the endpoints that are reached through the lab. */
export async function checkServer(
  name: ServerName,
  access: AnyAccess,
  fqdn: string,
  chain?: Chain,
  expected?: Expected,
): Promise<void> {
  const { endpoints } = openServer(name, access, chain);
  for (const { title, via } of endpointsOf(name, access))
    if (chain || via === undefined) await get(endpoints, title).check(fqdn, expected);
}
