import { uniq } from 'es-toolkit';
import { usesWinRm } from '../settings/systems';
import type { Environment, TenantSettings } from '../settings/types';
import { outwardPaths, partiesAt } from './existing';
import { egressPaths, entryPaths, registryPaths } from './layout';
import { hopId, MIRROR, nodesGroupId } from './names';
import { podRangesInLab } from './openshift';
import { connect } from './part';
import { HTTPS_PORT, SSH_PORT, WINRM_HTTP_PORT, WINRM_HTTPS_PORT } from './ports';
import { servicePaths } from './services';
import type { Party, Path } from './types';

const WINRM_PORTS = [WINRM_HTTP_PORT, WINRM_HTTPS_PORT];

export function tenantPaths(environment: Environment, tenant: string, settings: TenantSettings): Path[] {
  const hops = settings.jumphosts.map((_, index): Party => ({
    group: hopId(tenant, settings.hopsBefore.length + index + 1),
  }));
  const [first, last] = [hops[0], hops.at(-1)];
  const fromMirror = (to: Party, port: number): Path[] =>
    connect({ group: MIRROR }, to, environment.mirror ? [port] : [], 'ssh');
  if (!first || !last)
    return settings.hopsBefore
      .slice(0, 1)
      .flatMap(({ address, port }) => partiesAt(environment, address).flatMap((to) => fromMirror(to, port)));

  const nodes = { group: nodesGroupId(tenant) };
  const nodePorts = Object.values(settings.nodes).map((node) => node.sshPort);
  const s3Ports = environment.s3.buckets.length > 0 ? [HTTPS_PORT] : [];
  // The operator always enters at the lab's first hop, and jobs at the start of the chain.
  const callers = settings.hopsBefore.at(-1)?.connectsFrom ?? environment.cluster?.egressFrom ?? [];

  return [
    ...entryPaths(environment, uniq([...environment.allowFrom, ...callers]), first),
    ...podRangesInLab(environment).flatMap((cidr) => connect({ cidr }, first, [SSH_PORT], 'ssh')),
    ...fromMirror(first, SSH_PORT),
    ...hops.slice(1).flatMap((next, index) => connect(hops[index] ?? first, next, [SSH_PORT], 'ssh')),
    ...connect(last, nodes, nodePorts, 'ssh'),
    ...connect(last, nodes, Object.values(settings.nodes).some(usesWinRm) ? WINRM_PORTS : [], 'winrm'),
    ...outwardPaths(environment, last, settings),
    ...[...hops, nodes].flatMap((party) => egressPaths(environment, party)),
    ...registryPaths(environment, nodes),
    ...connect(nodes, nodes, settings.internalPorts, 'internal'),
    ...connect(nodes, { service: 's3' }, s3Ports, 's3'),
    ...servicePaths(environment, tenant, settings),
  ];
}
