import type { Environment, TenantSettings } from '../environment/types';
import { unique } from '../records';
import { outwardPaths, partyAt } from './existing';
import { hopId, MIRROR, nodesGroupId, PROXY } from './names';
import { clusterPaths, runnerPorts, servicePaths } from './services';
import type { Party, Path, Plan } from './types';

export const SSH_PORT = 22;
export const PROXY_PORT = 3128;
export const HTTP_PORT = 80;
export const HTTPS_PORT = 443;
export const WINRM_HTTP_PORT = 5985;
const WINRM_PORTS = [WINRM_HTTP_PORT, 5986];

export function proxyPaths(environment: Environment): Path[] {
  const proxy = { group: PROXY };
  const webPorts = [HTTP_PORT, HTTPS_PORT, ...environment.proxy.connectPorts, ...runnerPorts(environment)];
  return [
    ...entryPaths(environment.allowFrom, proxy),
    ...connect(proxy, { cidr: '0.0.0.0/0' }, webPorts, 'web'),
    ...clusterPaths(environment),
  ];
}

/** It has no way out but squid, and the tenants' chains. */
export function mirrorPaths({ allowFrom }: Environment): Path[] {
  const mirror = { group: MIRROR };
  return [...entryPaths(allowFrom, mirror), ...connect(mirror, { group: PROXY }, [PROXY_PORT], 'proxy')];
}

export function tenantPaths(environment: Environment, tenant: string, settings: TenantSettings): Path[] {
  const hops = settings.jumphosts.map((_, index): Party => ({
    group: hopId(tenant, settings.hopsBefore.length + index + 1),
  }));
  const [first, last] = [hops[0], hops.at(-1)];
  const fromMirror = (to: Party, port: number): Path[] =>
    connect({ group: MIRROR }, to, environment.mirror ? [port] : [], 'ssh');
  if (!first || !last)
    return settings.hopsBefore.slice(0, 1).flatMap(({ address, port }) => fromMirror(partyAt(address), port));

  const nodes = { group: nodesGroupId(tenant) };
  const nodePorts = Object.values(settings.nodes).map((node) => node.sshPort);
  const hasWindows = Object.values(settings.nodes).some((node) => node.os === 'windows');
  const s3Ports = environment.s3.buckets.length > 0 ? [HTTPS_PORT] : [];
  // The operator always enters at the lab's public hop, and jobs at the start of the chain.
  const callers = settings.hopsBefore.at(-1)?.connectsFrom ?? environment.cluster?.egressFrom ?? [];

  return [
    ...entryPaths(unique([...environment.allowFrom, ...callers]), first),
    ...fromMirror(first, SSH_PORT),
    ...hops.slice(1).flatMap((next, index) => connect(hops[index] ?? first, next, [SSH_PORT], 'ssh')),
    ...connect(last, nodes, nodePorts, 'ssh'),
    ...connect(last, nodes, hasWindows ? WINRM_PORTS : [], 'winrm'),
    ...outwardPaths(environment, last, settings),
    ...[...hops, nodes].flatMap((party) => connect(party, { group: PROXY }, [PROXY_PORT], 'proxy')),
    ...connect(nodes, nodes, settings.internalPorts, 'internal'),
    ...connect(nodes, { service: 's3' }, s3Ports, 's3'),
    ...servicePaths(environment, tenant, settings),
  ];
}

export function groupOf(party: Party): string | undefined {
  return 'group' in party ? party.group : undefined;
}

export function pathsFrom(plan: Plan, group: string): Path[] {
  return plan.paths.filter((path) => groupOf(path.from) === group);
}

export function pathsTo(plan: Plan, group: string): Path[] {
  return plan.paths.filter((path) => groupOf(path.to) === group);
}

function entryPaths(ranges: readonly string[], to: Party): Path[] {
  return ranges.flatMap((cidr) => connect({ cidr }, to, [SSH_PORT], 'ssh'));
}

function connect(from: Party, to: Party, ports: readonly number[], purpose: Path['purpose']): Path[] {
  return unique(ports)
    .sort((a, b) => a - b)
    .map((port) => ({ from, to, port, purpose }));
}
