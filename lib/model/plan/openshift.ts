import { uniq } from 'es-toolkit';
import { contains, isIpv6Range } from '../../base/ip-ranges';
import type { Environment } from '../settings/types';
import { clusterSubnet } from './addresses';
import { jobsRunInLab } from './cluster';
import { partiesAt } from './existing';
import { egressPaths, registryPaths } from './layout';
import { clusterSubnetId, GROUPS, INSTALLER } from './names';
import { connect, type Part, zonesOf } from './part';
import { HTTPS_PORT, KUBERNETES_PORT, SSH_PORT } from './ports';
import { labDomains, PRESETS } from './presets';
import { sharedHost, webPaths } from './shared-hosts';
import type { OpenShiftPlan, Party, Subnet } from './types';

export function openshiftPlan(environment: Environment): OpenShiftPlan | undefined {
  if (!environment.openshift) return undefined;
  const { allow, companyRanges, ...settings } = environment.openshift;
  return {
    ...settings,
    ...(environment.company && { companyRanges: clusterRoutes(environment, companyRanges) }),
    allow: uniq([...labDomains(environment), ...allow, ...PRESETS.openshift(environment.region)]),
    subnets: Object.fromEntries(clusterSubnets(environment).map(({ id, cidr }) => [id, cidr])),
  };
}

/**
 * The cluster's security groups are the installer's, and let everything out. So its subnets get a route only to what
 * the file names for it: these ranges, the registry, and the existing hops at which its job pods start.
 */
function clusterRoutes(environment: Environment, listed: readonly string[]): string[] {
  const { company, registry, tenants } = environment;
  const firstHops = Object.values(jobsRunInLab(environment) ? tenants : {}).flatMap(
    ({ hopsBefore }) => hopsBefore[0]?.address ?? [],
  );
  const named = [...(registry && 'server' in registry ? [registry.server.host] : []), ...firstHops]
    .filter((address) => !isIpv6Range(address))
    .flatMap((address) => partiesAt(environment, address))
    .flatMap((party) => ('cidr' in party ? party.cidr : []));
  const isIn = (ranges: readonly string[], range: string): boolean =>
    ranges.some((each) => contains(each, range));
  const isRouted = (range: string): boolean =>
    isIn(company?.ranges ?? [], range) && !isIn([environment.cidr], range);
  return uniq([...listed, ...named.filter((range) => isRouted(range) && !isIn(listed, range))]);
}

/** The cluster's own security groups are the installer's to make, so the Plan knows it by its subnets. */
export function openshiftPart(environment: Environment): Part {
  const { openshift, egress } = environment;
  if (!openshift) return {};
  const subnets = clusterSubnets(environment);
  const machines = subnets.map(({ cidr }): Party => ({ cidr }));
  const installer = { group: INSTALLER };
  // The installer calls IAM and Route 53, which with no proxy it can only do by itself.
  const leaves = egress === 'disconnected';
  const host = sharedHost(environment, INSTALLER, openshift.installer, {
    leaves,
    paths: [
      ...(leaves ? webPaths(INSTALLER) : []),
      ...machines.flatMap((to) => connect(installer, to, [SSH_PORT, HTTPS_PORT, KUBERNETES_PORT], 'cluster')),
      ...[installer, ...machines].flatMap((from) => [
        ...connect(from, { group: GROUPS.openshift }, [HTTPS_PORT], 'aws'),
        ...egressPaths(environment, from),
        ...registryPaths(environment, from),
      ]),
    ],
  });
  return { ...host, subnets: [...(host.subnets ?? []), ...subnets] };
}

export function podRangesInLab(environment: Environment): string[] {
  return jobsRunInLab(environment) ? clusterSubnets(environment).map(({ cidr }) => cidr) : [];
}

function clusterSubnets(environment: Environment): Subnet[] {
  return zonesOf(environment).map((zone) => ({
    id: clusterSubnetId(zone),
    cidr: clusterSubnet(environment.cidr, zone),
    zone,
    table: 'cluster',
    publicIpv4: false,
  }));
}
