import type { Environment, TenantSettings } from '../environment/types';
import { unique } from '../records';
import { hopId, nodesGroupId, PROXY } from './names';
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

export function tenantPaths(environment: Environment, tenant: string, settings: TenantSettings): Path[] {
  const hop = (position: number): Party => ({ group: hopId(tenant, position) });
  const hops = settings.jumphosts.map((_, index) => hop(index + 1));
  const nodes = { group: nodesGroupId(tenant) };
  const nodePorts = Object.values(settings.nodes).map((node) => node.sshPort);
  const hasWindows = Object.values(settings.nodes).some((node) => node.os === 'windows');
  const s3Ports = environment.s3.buckets.length > 0 ? [HTTPS_PORT] : [];

  return [
    ...entryPaths(unique([...environment.allowFrom, ...(environment.cluster?.egressFrom ?? [])]), hop(1)),
    ...hops.slice(1).flatMap((next, index) => connect(hop(index + 1), next, [SSH_PORT], 'ssh')),
    ...connect(hop(hops.length), nodes, nodePorts, 'ssh'),
    ...connect(hop(hops.length), nodes, hasWindows ? WINRM_PORTS : [], 'winrm'),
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
