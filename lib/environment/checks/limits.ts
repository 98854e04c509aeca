import { sumBy, uniqBy } from 'es-toolkit';
import { get } from '../../base/records';
import { userDataBytes } from '../../hosts/systems/user-data';
import { buildPlan } from '../../model/plan';
import { prefixOf, SMALLEST_VPC_PREFIX, tenantRanges, usableAddresses } from '../../model/plan/addresses';
import { firewallDomains } from '../../model/plan/dns-names';
import { LIMITS } from '../../model/plan/limits';
import { MIRROR } from '../../model/plan/names';
import { rulesOf } from '../../model/plan/rules';
import type { Host, Plan } from '../../model/plan/types';
import type { Problem } from '../problems';
import type { UnderCheck } from './types';

/** Finds what AWS or Kubernetes would refuse in the middle of an apply. */
export function checkLimits({ environment }: UnderCheck): Problem[] {
  const count = sumBy(
    Object.values(environment.tenants),
    ({ jumphosts, nodes }) => jumphosts.length + Object.keys(nodes).length,
  );
  // Planning thousands of hosts would only delay the refusal.
  if (count > LIMITS.hosts) {
    const message = `Has ${count} hops and nodes, and a lab may build ${LIMITS.hosts}.`;
    return [{ path: ['tenants'], message, mend: 'Move some tenants to another lab.' }];
  }
  const plan = buildPlan(environment);
  const checks = [capacity, ruleCounts, clusterRoutes, domainCount, userData, nameLengths];
  return uniqBy(
    checks.flatMap((check) => [...check(plan)]),
    ({ path }) => path.join('.'),
  );
}

function* capacity({ cidr, tenants }: Plan): Iterable<Problem> {
  for (const { name, slot, hops, nodes } of Object.values(tenants)) {
    const needs = [
      ['jumphosts', 'hops', hops.length - 1, 'private hops'],
      ['nodes', 'nodes', nodes.length, 'nodes'],
    ] as const;
    for (const [key, range, needed, what] of needs) {
      const room = (prefix: number): number =>
        usableAddresses(tenantRanges(`10.0.0.0/${prefix}`, slot)[range]);
      const available = room(prefixOf(cidr));
      if (needed <= available) continue;
      let prefix = SMALLEST_VPC_PREFIX;
      while (prefix >= LIMITS.largestVpcPrefix && room(prefix) < needed) prefix -= 1;
      yield {
        path: ['tenants', name, key],
        message: `Needs ${needed} addresses for ${what}, but cidr ${cidr} leaves each tenant ${available}.`,
        mend:
          prefix >= LIMITS.largestVpcPrefix
            ? `Make cidr a /${prefix} or larger.`
            : 'Move some nodes to another tenant.',
      };
    }
  }
}

function ruleCounts(plan: Plan): Problem[] {
  return Object.entries(rulesOf(plan)).flatMap(([id, rules]) =>
    (['ingress', 'egress'] as const)
      .filter((direction) => rules[direction].length > LIMITS.rulesPerGroup)
      .map((direction) => ({
        ...causeOfRules(plan, id, direction),
        message: `Gives the security group of ${id} ${rules[direction].length} ${direction} rules, and AWS permits ${LIMITS.rulesPerGroup}.`,
      })),
  );
}

function causeOfRules(plan: Plan, group: string, direction: 'ingress' | 'egress'): Omit<Problem, 'message'> {
  const { tenant, members } = get(plan.groups, group);
  if (members && tenant !== undefined) {
    return {
      path: ['tenants', tenant, 'rules'],
      mend: 'Each port or range counts once for each name at the other end. Merge ports into ranges, or put those nodes in one group.',
    };
  }
  const isEntry = tenant === undefined || get(plan.tenants, tenant).hops[0] === group;
  if (isEntry && direction === 'ingress') {
    // The ranges of allowFrom have a group of their own by now, except where they are admitted to squid too.
    const toSquid = plan.cluster?.viaProxy ? ['allowFrom'] : ['octopus', 'connectsFrom'];
    const toHop =
      tenant !== undefined && get(plan.tenants, tenant).chain[0] !== group
        ? ['tenants', tenant, 'jumphosts']
        : ['cluster', 'egressFrom'];
    return {
      path: tenant === undefined ? toSquid : toHop,
      mend: 'Merge neighbouring addresses into wider ranges.',
    };
  }
  if (group === MIRROR) return { path: ['mirror'], mend: 'Move some tenants to another lab.' };
  return tenant === undefined
    ? { path: ['proxy', 'connectPorts'], mend: 'List fewer ports.' }
    : {
        path: ['tenants', tenant],
        mend: 'Use fewer different values for sshPort and internalPorts, or fewer existing nodes.',
      };
}

function* clusterRoutes({ openshift }: Plan): Iterable<Problem> {
  const count = openshift?.companyRanges?.length ?? 0;
  if (count <= LIMITS.companyRoutes) return;
  yield {
    path: ['openshift', 'companyRanges'],
    message: `Gives the cluster's subnets ${count} routes to the company, and AWS leaves room for ${LIMITS.companyRoutes}.`,
    mend: 'List fewer and wider ranges, which may hold the registry and the first hops.',
  };
}

function* domainCount(plan: Plan): Iterable<Problem> {
  const count = plan.dnsFirewall ? firewallDomains(plan).length : 0;
  if (count <= LIMITS.listedDomains) return;
  yield {
    path: ['proxy', 'allow'],
    message: `Gives the DNS firewall ${count} entries, and AWS leaves room for ${LIMITS.listedDomains}.`,
    mend: 'List whole domains with a leading dot, or set dns.firewall to false.',
  };
}

function userData(plan: Plan): Problem[] {
  return Object.values(plan.hosts)
    .map((host) => ({ host, bytes: userDataBytes(host) }))
    .filter(({ bytes }) => bytes > LIMITS.userDataBytes)
    .map(({ host, bytes }) => ({
      path: [...placeOf(host), 'bootCommands'],
      message: `Makes the user data ${bytes} bytes, and AWS permits ${LIMITS.userDataBytes}.`,
      mend: `Remove ${bytes - LIMITS.userDataBytes} bytes, or do this work in a playbook.`,
    }));
}

function* nameLengths({ tenants, hosts }: Plan): Iterable<Problem> {
  for (const { name, namespace = '' } of Object.values(tenants))
    yield* tooLong(['tenants', name], 'namespace', namespace, LIMITS.label);
  for (const host of Object.values(hosts)) {
    yield* tooLong(placeOf(host), 'DNS name', host.fqdn, LIMITS.fqdn);
    for (const label of host.fqdn.split('.')) yield* tooLong(placeOf(host), 'DNS label', label, LIMITS.label);
  }
}

function* tooLong(path: string[], what: string, name: string, limit: number): Iterable<Problem> {
  if (name.length <= limit) return;
  const message = `The ${what} ${name} has ${name.length} characters, and the limit is ${limit}.`;
  yield { path, message, mend: `Shorten its parts by ${name.length - limit}.` };
}

/** Where in the file a host is written. */
function placeOf({ id, role, tenant }: Host): string[] {
  if (tenant === undefined) return ['domain'];
  return role === 'node' ? ['tenants', tenant, 'nodes', id.slice(tenant.length + 1)] : ['tenants', tenant];
}
