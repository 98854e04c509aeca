import { mapValues, uniq } from 'es-toolkit';
import { sortedEntries } from '../../base/records';
import { factsOf } from '../settings/systems';
import type { Endpoint, Environment, NodeSettings, PackageSettings, TenantSettings } from '../settings/types';
import { isInCluster, jobsRunInLab } from './cluster';
import { partiesAt } from './existing';
import { companyRanges, hasProxy, INTERNET, ofFamily } from './layout';
import { dnsZoneOf, hostIdOf, INSTALLER, nodesGroupId, PROXY } from './names';
import { SERVICE_PROXY_PORTS } from './ports';
import type { AwxPlan, OctopusPlan, Path, Plan, PuppetPlan, Server } from './types';

export const TENTACLE_PORT = 10933;

/** What joining Active Directory and living in it take. A pair is a range. */
const DOMAIN_TCP = [53, 88, 135, 389, 445, 464, 636, 3268, [49152, 65535]];
const DOMAIN_UDP = [53, 88, 123, 389, 464];

/** Download addresses that lead on to another host. */
const REDIRECTS = new Map([['octopus.com', 'download.octopusdeploy.com']]);

export function puppetPlan(environment: Environment): PuppetPlan | undefined {
  if (!environment.puppet) return undefined;
  const { server, puppetdb, viaProxy, ca, cert, key, facts, ...enrolment } = environment.puppet;
  const locate = (endpoint: Endpoint): Server => serverAt(environment, endpoint, viaProxy);
  return {
    ...enrolment,
    ...(Object.keys(facts).length > 0 && {
      factsJson: JSON.stringify(Object.fromEntries(sortedEntries(facts))),
    }),
    agent: downloadable(environment, enrolment.agent),
    access: { server: locate(server), ...(puppetdb && { puppetdb: locate(puppetdb) }), ca, cert, key },
  };
}

export function octopusPlan(environment: Environment): OctopusPlan | undefined {
  if (!environment.octopus) return undefined;
  const { url, polling, viaProxy, apiKey, ca, space, ...enrolment } = environment.octopus;
  return {
    ...enrolment,
    tentacle: downloadable(environment, enrolment.tentacle),
    polling: serverAt(environment, polling, viaProxy),
    access: {
      url,
      server: serverAt(environment, endpointOf(url), viaProxy),
      apiKey,
      ...(ca && { ca }),
      space,
    },
  };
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
  const { server, puppetdb } = puppetPlan(environment)?.access ?? {};
  return [server, puppetdb, octopusPlan(environment)?.access.server].flatMap((each) =>
    each?.via === PROXY ? [each.port] : [],
  );
}

export function servicePaths(environment: Environment, tenant: string, settings: TenantSettings): Path[] {
  const nodes = { group: nodesGroupId(tenant) };
  const any = (test: (node: NodeSettings) => unknown): boolean => Object.values(settings.nodes).some(test);
  const towards = (server: Server, purpose: Path['purpose']): Path[] => {
    const path = { from: nodes, port: server.port, purpose };
    if (isBehindSquid(environment, server))
      return [{ ...path, to: { domain: server.host }, throughProxy: true }];
    const group = groupAround(server);
    if (group) return [{ ...path, to: group }];
    return partiesAt(environment, server.host).map((to) => ({
      ...path,
      to: 'cidr' in to ? to : { cidr: INTERNET.ipv6, ...to },
    }));
  };
  const [puppet, octopus] = [puppetPlan(environment), octopusPlan(environment)];
  const paths: Path[] = [];

  if (puppet && any((node) => node.puppet)) paths.push(...towards(puppet.access.server, 'puppet'));
  if (octopus && any((node) => node.octopus?.mode === 'polling'))
    paths.push(...towards(octopus.polling, 'octopus'));
  // The user's own code registers from the node, and so calls the API.
  if (octopus?.installedBy === 'puppet' && any((node) => node.octopus))
    paths.push(...towards(octopus.access.server, 'octopus'));
  if (octopus && any((node) => node.octopus?.mode === 'listening')) {
    const listening = { to: nodes, port: TENTACLE_PORT, purpose: 'octopus' } as const;
    const group = groupAround(octopus.access.server);
    const inCompany = companyRanges(environment, octopus.access.server.host);
    if (group) paths.push({ ...listening, from: group });
    else if (inCompany.length > 0) paths.push(...inCompany.map((cidr) => ({ ...listening, from: { cidr } })));
    else
      paths.push(
        ...octopus.connectsFrom.map((cidr) => ({ ...listening, from: { cidr }, throughProxy: true })),
      );
  }
  if (any((node) => factsOf(node).joinsDomain)) {
    paths.push(...(settings.domainJoin?.controllers ?? []).flatMap((address) => domainPaths(nodes, address)));
  }
  return paths;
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

/** The domains from which a tenant's nodes download the agent and the Tentacle, and those that their systems call. */
export function downloadDomains({ puppet, octopus }: Environment, settings: TenantSettings): string[] {
  const hosts = Object.values(settings.nodes).flatMap((node) => {
    const urlsOf = ({ apt, msi }: PackageSettings): string[] =>
      ({ msi: [msi], apt: apt ? [apt.url, apt.keyUrl] : [], 'own repository': [] })[factsOf(node).agentsFrom];
    return [
      ...(puppet && node.puppet ? urlsOf(puppet.agent) : []),
      ...(octopus?.installedBy === 'hoplab' && node.octopus ? urlsOf(octopus.tentacle) : []),
    ].map((url) => new URL(url).hostname);
  });
  return [
    ...uniq(hosts.flatMap((host) => [host, REDIRECTS.get(host) ?? host])).sort(),
    ...uniq(Object.values(settings.nodes).flatMap((node) => factsOf(node).domains)),
  ];
}

/** In a disconnected lab, the image brings the package. */
function downloadable({ egress }: Environment, settings: PackageSettings): PackageSettings {
  return egress === 'disconnected' ? { ...settings, apt: undefined } : settings;
}

function serverAt(environment: Environment, { host, port }: Endpoint, viaProxy: boolean): Server {
  const via = hostIdOf(host, dnsZoneOf(environment)) ?? (viaProxy ? PROXY : undefined);
  return { host, port, ...(via !== undefined && { via }) };
}

function groupAround(server: Server): { group: string } | undefined {
  const tenant = labNodeOf(server)?.split('/')[0];
  return tenant === undefined ? undefined : { group: nodesGroupId(tenant) };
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
