import type { Environment, TenantSettings } from '../environment/types';
import { unique } from '../records';
import { hopId, nodesGroupId, PROXY } from './names';
import { runnerPorts, servicePaths } from './services';
import type { Party, Path, Plan } from './types';

export const SSH_PORT = 22;
export const PROXY_PORT = 3128;
export const HTTP_PORT = 80;
export const HTTPS_PORT = 443;
const WINRM_PORTS = [5985, 5986];

export function proxyPaths(environment: Environment): Path[] {
  const proxy = { group: PROXY };
  const webPorts = [HTTP_PORT, HTTPS_PORT, ...environment.proxy.connectPorts, ...runnerPorts(environment)];
  return [...entryPaths(environment, proxy), ...connect(proxy, { cidr: '0.0.0.0/0' }, webPorts, 'web')];
}

export function tenantPaths(environment: Environment, tenant: string, settings: TenantSettings): Path[] {
  const hop = (position: number): Party => ({ group: hopId(tenant, position) });
  const hops = settings.jumphosts.map((_, index) => hop(index + 1));
  const nodes = { group: nodesGroupId(tenant) };
  const nodePorts = Object.values(settings.nodes).map((node) => node.sshPort);
  const hasWindows = Object.values(settings.nodes).some((node) => node.os === 'windows');
  const s3Ports = environment.s3.buckets.length > 0 ? [HTTPS_PORT] : [];

  return [
    ...entryPaths(environment, hop(1)),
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

function entryPaths({ allowFrom }: Environment, to: Party): Path[] {
  return allowFrom.flatMap((cidr) => connect({ cidr }, to, [SSH_PORT], 'ssh'));
}

function connect(from: Party, to: Party, ports: readonly number[], purpose: Path['purpose']): Path[] {
  return unique(ports)
    .sort((a, b) => a - b)
    .map((port) => ({ from, to, port, purpose }));
}
