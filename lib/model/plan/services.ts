import { mapValues, omit, uniq } from 'es-toolkit';
import { runnerEndpoints, SERVER_MODELS, SERVER_NAMES, type ServerParts, serversUsedBy } from '../enrolment';
import type { Link, Server } from '../enrolment/types';
import { DEFAULT_RPM } from '../settings/rpm-sources';
import { factsOf, PRESETS } from '../settings/systems';
import type {
  Endpoint,
  Environment,
  NodeSettings,
  PackageSettings,
  ServerName,
  TenantSettings,
} from '../settings/types';
import { isInCluster, jobsRunInLab } from './cluster';
import { partiesAt } from './existing';
import { companyRanges, hasProxy, INTERNET, ofFamily } from './layout';
import { dnsZoneOf, hostIdOf, INSTALLER, nodesGroupId, PROXY } from './names';
import { SERVICE_PROXY_PORTS } from './ports';
import type { AwxPlan, Party, Path, Plan } from './types';

/** What joining Active Directory and living in it take. A pair is a range. */
const DOMAIN_TCP = [53, 88, 135, 389, 445, 464, 636, 3268, [49152, 65535]];
const DOMAIN_UDP = [53, 88, 123, 389, 464];

/** Download addresses that lead on to another host. */
const REDIRECTS = new Map([['octopus.com', 'download.octopusdeploy.com']]);

export function serverParts(environment: Environment): ServerParts {
  const partOf = (name: ServerName): object | undefined => {
    const settings = environment[name];
    return (
      settings &&
      SERVER_MODELS[name].plan(settings, {
        locate: (at) =>
          serverAt(environment, typeof at === 'string' ? endpointOf(at) : at, settings.viaProxy),
        downloadable: (own) =>
          environment.egress === 'disconnected' ? { ...omit(own, ['rpm']), apt: undefined } : own,
      })
    );
  };
  return Object.fromEntries(SERVER_NAMES.map((name) => [name, partOf(name)]));
}

export function awxPlan(environment: Environment): AwxPlan | undefined {
  const { awx, tenants } = environment;
  if (!awx) return undefined;
  const { organization, ...rest } = awx;
  const isInLab = isInCluster(environment, awx.url);
  // A clusterCa is that of the API's outer name.
  const isBesideJobs = isInLab && jobsRunInLab(environment) && !awx.clusterUrl && !awx.clusterCa;
  return {
    ...rest,
    ...(isInLab && { inLab: environment.name }),
    ...(isBesideJobs && { clusterUrl: 'https://kubernetes.default.svc' }),
    organizations: mapValues(tenants, (own, name) => own.organization ?? organization ?? name),
  };
}

/** Terraform's way to a private cluster's API. */
export function clusterPaths({ cluster, allowFrom }: Environment): Path[] {
  if (!cluster?.viaProxy || !cluster.api) return [];
  const { host, port } = endpointOf(cluster.api);
  return ofFamily('ipv4', allowFrom).map((cidr) => ({
    from: { cidr },
    to: { domain: host },
    port,
    purpose: 'cluster',
    throughProxy: true,
  }));
}

export function endpointOf(url: string): Endpoint {
  const { hostname, port } = new URL(url);
  return { host: hostname, port: Number(port || 443) };
}

/** The node that a server runs on, if it is in the lab. */
export function labNodeOf({ via }: Server): string | undefined {
  return via === PROXY || via === INSTALLER ? undefined : via;
}

/** Whether nodes call a server through squid. */
export function isBehindSquid(lab: Pick<Plan, 'egress' | 'company'>, server: Server): boolean {
  return hasProxy(lab) && !labNodeOf(server) && companyRanges(lab, server.host).length === 0;
}

/** The ports that the runner calls from the proxy's address. */
export function runnerPorts(environment: Environment): number[] {
  return runnerEndpoints(serverParts(environment)).flatMap(({ via, port }) => (via === PROXY ? port : []));
}

export function servicePaths(environment: Environment, tenant: string, settings: TenantSettings): Path[] {
  const group = { group: nodesGroupId(tenant) };
  const hosts = Object.values(settings.nodes);
  const controllers = hosts.some((node) => factsOf(node).joinsDomain) ? settings.domainJoin?.controllers : [];
  return [
    ...serversUsedBy(serverParts(environment), hosts).flatMap(({ name, model, part, nodes }) =>
      model
        .links(part, nodes)
        .filter(({ isUsed }) => isUsed)
        .flatMap((link) => linkPaths(environment, group, link, name)),
    ),
    ...(controllers ?? []).flatMap((address) => domainPaths(group, address)),
  ];
}

function linkPaths(
  environment: Environment,
  nodes: Party,
  { server, callsIn }: Link,
  purpose: ServerName,
): Path[] {
  const tenant = labNodeOf(server)?.split('/')[0];
  const group = tenant && { group: nodesGroupId(tenant) };
  if (callsIn) {
    const path = { to: nodes, port: callsIn.port, purpose };
    if (group) return [{ ...path, from: group }];
    const inCompany = companyRanges(environment, server.host);
    if (inCompany.length > 0) return inCompany.map((cidr) => ({ ...path, from: { cidr } }));
    return callsIn.from.map((cidr) => ({ ...path, from: { cidr }, throughProxy: true }));
  }
  const path = { from: nodes, port: server.port, purpose };
  if (group) return [{ ...path, to: group }];
  if (isBehindSquid(environment, server))
    return [{ ...path, to: { domain: server.host }, throughProxy: true }];
  return partiesAt(environment, server.host).map((to) => ({
    ...path,
    to: 'cidr' in to ? to : { cidr: INTERNET.ipv6, ...to },
  }));
}

/** Those of `SERVICE_PROXY_PORTS` that the lab uses. */
export function servicePortsOf(environment: Environment): Record<string, number> {
  if (environment.egress !== 'privatelink') return {};
  const paths = Object.entries(environment.tenants).flatMap(([tenant, settings]) =>
    servicePaths(environment, tenant, settings),
  );
  return Object.fromEntries(
    Object.entries(SERVICE_PROXY_PORTS).filter(([service]) =>
      paths.some(({ purpose, throughProxy }) => throughProxy && purpose === service),
    ),
  );
}

/** The domains from which a tenant's nodes download the servers' agents, and those that their systems call. */
export function downloadDomains(environment: Environment, settings: TenantSettings): string[] {
  const hosts = Object.values(settings.nodes).flatMap((node) =>
    SERVER_NAMES.flatMap((name) => {
      const agent = node[name] && environment[name] && SERVER_MODELS[name].download(environment[name]);
      return agent ? downloadUrls(node, name, agent).map((url) => new URL(url).hostname) : [];
    }),
  );
  return [
    ...uniq(hosts.flatMap((host) => [host, REDIRECTS.get(host) ?? host])).sort(),
    ...uniq(Object.values(settings.nodes).flatMap((node) => factsOf(node).domains)),
  ];
}

function downloadUrls(node: NodeSettings, server: ServerName, { apt, rpm, msi }: PackageSettings): string[] {
  const { agentsFrom } = factsOf(node);
  if (agentsFrom !== 'apt') return agentsFrom === 'msi' ? [msi] : [];
  const { image } = node.machine;
  const ofPreset = 'preset' in image && [PRESETS[image.preset].usesDnf ? (rpm ?? DEFAULT_RPM[server]) : apt];
  // An image of the user's own may have either package manager.
  return (ofPreset || [apt, rpm]).flatMap((source) => (source ? [source.url, source.keyUrl] : []));
}

function serverAt(environment: Environment, { host, port }: Endpoint, viaProxy: boolean): Server {
  const via = hostIdOf(host, dnsZoneOf(environment)) ?? (viaProxy ? PROXY : undefined);
  return { host, port, ...(via !== undefined && { via }) };
}

function domainPaths(from: Path['from'], controller: string): Path[] {
  const common = { from, to: { cidr: `${controller}/32` }, purpose: 'domain' } as const;
  return [
    ...DOMAIN_TCP.map((ports) => {
      const [port = 0, lastPort] = [ports].flat();
      return { ...common, port, ...(lastPort !== undefined && { lastPort }) };
    }),
    ...DOMAIN_UDP.map((port) => ({ ...common, port, udp: true })),
  ];
}
