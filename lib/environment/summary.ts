import { hostIn, isExisting } from '../plan/hosts';
import type { Host, Plan, Tenant } from '../plan/types';
import { get } from '../records';
import type { Endpoint, Environment, NodeSettings } from './types';

/** A lab in a few lines, for a person to compare with what they meant. */
export function summarise(environment: Environment, plan: Plan): string[] {
  const { proxy, cluster, awx } = environment;
  const zones = typeof plan.zones === 'number' ? String(plan.zones) : plan.zones.join(', ');
  const access = `CONNECT to ${proxy.connectPorts.join(', ')}${proxy.auth ? ', with passwords' : ''}`;
  return [
    `${plan.lab}: ${plan.cidr} in ${plan.region}, names under ${plan.dnsZone}`,
    ...row('zones', zones),
    ...row('entry', `SSH from ${environment.allowFrom.join(', ')}`),
    ...row('proxy', `${plan.proxy.address}:${plan.proxy.port}, ${access}`),
    ...row('allow', proxy.allow.join(', ') || 'no domain listed'),
    ...row('mirror', plan.hosts.mirror?.address),
    ...row(
      'kerberos',
      plan.kerberos && `${plan.kerberos.realm}, KDC ${plan.kerberos.kdc.host}:${plan.kerberos.kdc.port}`,
    ),
    ...row('buckets', plan.s3Buckets.join(', ')),
    ...row(
      'cluster',
      cluster &&
        commas(
          cluster.context ?? 'the current context',
          cluster.viaProxy && 'via the proxy',
          cluster.egressFrom.length > 0 && `jobs from ${cluster.egressFrom.join(', ')}`,
        ),
    ),
    ...row('awx', awx && commas(awx.url, awx.keep && 'kept on destroy')),
    ...summariseServers(environment),
    ...Object.values(plan.tenants).flatMap((tenant) => ['', ...summariseTenant(tenant, plan, environment)]),
  ];
}

function summariseServers({ puppet, octopus }: Environment): string[] {
  const at = ({ host, port }: Endpoint): string => `${host}:${port}`;
  return [
    ...row(
      'puppet',
      puppet &&
        commas(
          at(puppet.server),
          puppet.puppetdb && `PuppetDB ${at(puppet.puppetdb)}`,
          puppet.viaProxy && 'via the proxy',
        ),
    ),
    ...row(
      'octopus',
      octopus &&
        commas(
          octopus.url,
          `space ${octopus.space}`,
          `Tentacles installed by ${octopus.installedBy}`,
          octopus.viaProxy && 'via the proxy',
        ),
    ),
  ];
}

function summariseTenant(tenant: Tenant, plan: Plan, environment: Environment): string[] {
  const settings = get(environment.tenants, tenant.name);
  const hosts = (ids: readonly string[]): Host[] => ids.map((id) => get(plan.hosts, id));
  const shortName = ({ id }: { id: string }): string => id.slice(tenant.name.length + 1);
  const chain = tenant.chain
    .map((id) => hostIn(plan, id))
    .map((hop) => `${shortName(hop)} ${hop.address}${isExisting(hop) ? ' (existing)' : ''}`);
  const existing = tenant.existingNodes
    .map((id) => get(plan.existing, id))
    .map((node) => `${shortName(node)} (existing, ${node.address}:${node.port})`);
  const describeNodes = (describe: (node: NodeSettings) => string | undefined): string =>
    commas(
      ...hosts(tenant.nodes)
        .map(shortName)
        .map((name) => {
          const details = describe(get(settings.nodes, name));
          return details && `${name} (${details})`;
        }),
    );
  const nodes = describeNodes(({ os, machine, sshPort }) =>
    commas(os === 'windows' && 'Windows', machine.size, `SSH ${sshPort}`),
  );
  const namespace = tenant.namespace ? `, namespace ${tenant.namespace}` : '';
  return [
    `${tenant.name}: ${tenant.cidr}, slot ${tenant.slot}${namespace}`,
    ...row('chain', chain.join(' -> ')),
    ...row('nodes', commas(nodes, ...existing) || 'none'),
    ...row(
      'puppet',
      describeNodes(({ puppet }) => puppet && commas(puppet.environment, puppet.role)),
    ),
    ...row(
      'octopus',
      describeNodes(
        ({ octopus }) =>
          octopus &&
          [octopus.mode, commas(...octopus.environments), commas(...octopus.roles)]
            .filter(Boolean)
            .join('; '),
      ),
    ),
    ...row('domain', settings.domainJoin?.domain),
    ...row('allow', tenant.allow.filter((domain) => !environment.proxy.allow.includes(domain)).join(', ')),
  ];
}

function commas(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(', ');
}

/** A labelled line, or none if there is nothing to say. */
function row(label: string, text: string | undefined): string[] {
  return text ? [`  ${label.padEnd(8)} ${text}`] : [];
}
