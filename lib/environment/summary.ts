import type { Host, Plan, Tenant } from '../plan/types';
import { get } from '../records';
import type { Environment } from './types';

/** A lab in a few lines, for a person to compare with what they meant. */
export function summarise(environment: Environment, plan: Plan): string[] {
  const { proxy, cluster } = environment;
  const zones = typeof plan.zones === 'number' ? String(plan.zones) : plan.zones.join(', ');
  const access = `CONNECT to ${proxy.connectPorts.join(', ')}${proxy.auth ? ', with passwords' : ''}`;
  return [
    `${plan.lab}: ${plan.cidr} in ${plan.region}, names under ${plan.dnsZone}`,
    ...row('zones', zones),
    ...row('entry', `SSH from ${environment.allowFrom.join(', ')}`),
    ...row('proxy', `${plan.proxy.address}:${plan.proxy.port}, ${access}`),
    ...row('allow', proxy.allow.join(', ') || 'no domain listed'),
    ...row('buckets', plan.s3Buckets.join(', ')),
    ...row('cluster', cluster && (cluster.context ?? 'the current context')),
    ...Object.values(plan.tenants).flatMap((tenant) => ['', ...summariseTenant(tenant, plan, proxy.allow)]),
  ];
}

function summariseTenant(tenant: Tenant, plan: Plan, labAllow: readonly string[]): string[] {
  const hosts = (ids: readonly string[]): Host[] => ids.map((id) => get(plan.hosts, id));
  const shortName = ({ id }: Host): string => id.slice(tenant.name.length + 1);
  const chain = hosts(tenant.hops).map((hop) => `${shortName(hop)} ${hop.address}`);
  const nodes = hosts(tenant.nodes).map((node) => `${shortName(node)} (${node.size}, SSH ${node.sshPort})`);
  const namespace = tenant.namespace ? `, namespace ${tenant.namespace}` : '';
  return [
    `${tenant.name}: ${tenant.cidr}, slot ${tenant.slot}${namespace}`,
    ...row('chain', chain.join(' -> ')),
    ...row('nodes', nodes.join(', ') || 'none'),
    ...row('allow', tenant.allow.filter((domain) => !labAllow.includes(domain)).join(', ')),
  ];
}

/** A labelled line, or none if there is nothing to say. */
function row(label: string, text: string | undefined): string[] {
  return text ? [`  ${label.padEnd(8)} ${text}`] : [];
}
