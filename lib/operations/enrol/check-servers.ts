import { HoplabError, messageOf } from '../../base/errors';
import { readToken } from '../../base/sources';
import { Awx } from '../../clients/awx/api';
import type { Dial } from '../../clients/http/send';
import { OctopusSpace } from '../../clients/octopus/space';
import { puppetServers } from '../../clients/puppet/servers';
import { dialThrough } from '../../lab/access/dial';
import { operatorChain } from '../../lab/access/routes';
import { PROXY, qualifiedName } from '../../model/plan/names';
import type { OctopusAccess, PuppetAccess, Server } from '../../model/plan/types';
import type { OutsideServers } from '../../model/steps/inputs';
import type { ServersLab } from '../../model/steps/lab';
import { skipsServers } from '../../model/steps/switches';

/** Runs before anything is built. Of a server that is reached through the lab, only the credentials are read. */
export async function checkOutsideServers({ dnsZone, puppet, octopus, awx }: OutsideServers): Promise<void> {
  // Otherwise a server that is gone for good would block the deploy that removes its nodes.
  if (skipsServers()) return;
  const results = await Promise.allSettled([
    puppet && callPuppet(puppet, dnsZone),
    octopus && callOctopus(octopus.access, octopus.environments),
    awx && Awx.open(awx).then((api) => api.requireSuperuser()),
  ]);
  const failures = results.flatMap((result) =>
    result.status === 'rejected' ? [messageOf(result.reason)] : [],
  );
  if (failures.length === 0) return;
  throw new HoplabError(
    [
      'No host was built, because a server failed its check:',
      ...failures,
      'Mend that, and deploy again.',
    ].join('\n'),
  );
}

/**
 * Calls the servers by way of the lab, before any destroy hook is made. A hook that named a wrong server or
 * space could never succeed, and so would block the deploy that mends the name.
 */
export async function checkServers(lab: ServersLab): Promise<void> {
  const { puppet, octopus, dnsZone } = lab.manifest.plan;
  const chain = operatorChain(lab);
  const dialTo: DialTo = (server) => dialThrough(chain, server);
  try {
    if (puppet) await callPuppet(puppet.access, dnsZone, dialTo);
    if (octopus) await callOctopus(octopus.access, [], dialTo);
  } finally {
    await chain.close();
  }
}

/** Left out while there is no lab to go through. */
type DialTo = (server: Server) => Dial | undefined;

const canCall = (server: Server, dialTo?: DialTo): boolean =>
  server.via === undefined || dialTo !== undefined;

async function callPuppet(access: PuppetAccess, dnsZone: string, dialTo?: DialTo): Promise<void> {
  const { ca, puppetdb } = puppetServers(access, (server) => dialTo?.(server));
  const anyName = qualifiedName(PROXY, dnsZone);
  if (canCall(access.server, dialTo)) await ca.find(anyName);
  if (access.puppetdb && canCall(access.puppetdb, dialTo)) await puppetdb?.probe();
}

async function callOctopus(
  access: OctopusAccess,
  environments: readonly string[],
  dialTo?: DialTo,
): Promise<void> {
  readToken(access.apiKey, "Octopus's API key");
  if (!canCall(access.server, dialTo)) return;
  const space = await OctopusSpace.open(access, dialTo?.(access.server));
  if (environments.length > 0) await space.environmentIds(environments);
}
