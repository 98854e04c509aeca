import { uniqBy } from 'es-toolkit';
import { get } from '../../base/records';
import { userDataBytes } from '../../hosts/systems/user-data';
import { buildPlan } from '../../model/plan';
import {
  prefixOf,
  SMALLEST_VPC_PREFIX,
  tenantRanges,
  type TenantRanges,
  usableAddresses,
} from '../../model/plan/addresses';
import { firewallDomains } from '../../model/plan/dns-names';
import { LIMITS } from '../../model/plan/limits';
import { MIRROR } from '../../model/plan/names';
import { rulesOf } from '../../model/plan/rules';
import type { Host, Plan } from '../../model/plan/types';
import type { Environment } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { UnderCheck } from './types';

/** Finds what AWS or Kubernetes would refuse in the middle of an apply. */
export function checkLimits({ environment }: UnderCheck): Problem[] {
  const tooMany = hostCount(environment);
  // Planning thousands of hosts would only delay the refusal.
  if (tooMany.length > 0) return tooMany;
  const plan = buildPlan(environment);
  return uniqBy(
    [capacity, ruleCounts, clusterRoutes, domainCount, userData, nameLengths].flatMap((check) => check(plan)),
    (problem) => problem.path.join('.'),
  );
}

function hostCount({ tenants }: Environment): Problem[] {
  const count = Object.values(tenants).reduce(
    (sum, { jumphosts, nodes }) => sum + jumphosts.length + Object.keys(nodes).length,
    0,
  );
  if (count <= LIMITS.hosts) return [];
  return [
    {
      path: ['tenants'],
      message: `has ${count} hops and nodes, and a lab may build ${LIMITS.hosts}`,
      mend: 'move some tenants to another lab',
    },
  ];
}

function capacity(plan: Plan): Problem[] {
  return Object.values(plan.tenants).flatMap(({ name, slot, hops, nodes }) => {
    const check = (key: string, range: keyof TenantRanges, needed: number, what: string): Problem[] => {
      const room = (prefix: number): number =>
        usableAddresses(tenantRanges(`10.0.0.0/${prefix}`, slot)[range]);
      const available = room(prefixOf(plan.cidr));
      if (needed <= available) return [];
      let prefix = SMALLEST_VPC_PREFIX;
      while (prefix >= LIMITS.largestVpcPrefix && room(prefix) < needed) prefix -= 1;
      return [
        {
          path: ['tenants', name, key],
          message: `needs ${needed} addresses for ${what}, but cidr ${plan.cidr} leaves each tenant ${available}`,
          mend:
            prefix >= LIMITS.largestVpcPrefix
              ? `make cidr a /${prefix} or larger`
              : 'move some nodes to another tenant',
        },
      ];
    };
    return [
      ...check('jumphosts', 'hops', hops.length - 1, 'private hops'),
      ...check('nodes', 'nodes', nodes.length, 'nodes'),
    ];
  });
}

function ruleCounts(plan: Plan): Problem[] {
  return Object.entries(rulesOf(plan)).flatMap(([id, rules]) =>
    (['ingress', 'egress'] as const)
      .filter((direction) => rules[direction].length > LIMITS.rulesPerGroup)
      .map((direction) => ({
        ...causeOfRules(plan, id, direction),
        message: `gives the security group of ${id} ${rules[direction].length} ${direction} rules, and AWS permits ${LIMITS.rulesPerGroup}`,
      })),
  );
}

function causeOfRules(plan: Plan, group: string, direction: 'ingress' | 'egress'): Omit<Problem, 'message'> {
  const { tenant } = get(plan.groups, group);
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
      mend: 'merge neighbouring addresses into wider ranges',
    };
  }
  if (group === MIRROR) return { path: ['mirror'], mend: 'move some tenants to another lab' };
  return tenant === undefined
    ? { path: ['proxy', 'connectPorts'], mend: 'list fewer ports' }
    : {
        path: ['tenants', tenant],
        mend: 'use fewer different values for sshPort and internalPorts, or fewer existing nodes',
      };
}

function clusterRoutes({ openshift }: Plan): Problem[] {
  const count = openshift?.companyRanges?.length ?? 0;
  if (count <= LIMITS.companyRoutes) return [];
  return [
    {
      path: ['openshift', 'companyRanges'],
      message: `gives the cluster's subnets ${count} routes to the company, and AWS leaves room for ${LIMITS.companyRoutes}`,
      mend: 'list fewer and wider ranges, which may hold the registry and the first hops',
    },
  ];
}

function domainCount(plan: Plan): Problem[] {
  const count = plan.dnsFirewall ? firewallDomains(plan).length : 0;
  if (count <= LIMITS.listedDomains) return [];
  return [
    {
      path: ['proxy', 'allow'],
      message: `gives the DNS firewall ${count} entries, and AWS leaves room for ${LIMITS.listedDomains}`,
      mend: 'list whole domains with a leading dot, or set dns.firewall to false',
    },
  ];
}

function userData(plan: Plan): Problem[] {
  return Object.values(plan.hosts)
    .map((host) => ({ host, bytes: userDataBytes(host) }))
    .filter(({ bytes }) => bytes > LIMITS.userDataBytes)
    .map(({ host, bytes }) => ({
      path: [...placeOf(host), 'bootCommands'],
      message: `makes the user data ${bytes} bytes, and AWS permits ${LIMITS.userDataBytes}`,
      mend: `remove ${bytes - LIMITS.userDataBytes} bytes, or do this work in a playbook`,
    }));
}

function nameLengths(plan: Plan): Problem[] {
  const tooLong = (path: string[], what: string, name: string, limit: number): Problem[] =>
    name.length <= limit
      ? []
      : [
          {
            path,
            message: `the ${what} ${name} has ${name.length} characters, and the limit is ${limit}`,
            mend: `shorten its parts by ${name.length - limit}`,
          },
        ];
  return [
    ...Object.values(plan.tenants).flatMap(({ name, namespace }) =>
      tooLong(['tenants', name], 'namespace', namespace ?? '', LIMITS.label),
    ),
    ...Object.values(plan.hosts).flatMap((host) => [
      ...tooLong(placeOf(host), 'DNS name', host.fqdn, LIMITS.fqdn),
      ...host.fqdn.split('.').flatMap((label) => tooLong(placeOf(host), 'DNS label', label, LIMITS.label)),
    ]),
  ];
}

/** Where in the file a host is written. */
function placeOf({ id, role, tenant }: Host): string[] {
  if (tenant === undefined) return ['domain'];
  return role === 'node' ? ['tenants', tenant, 'nodes', id.slice(tenant.length + 1)] : ['tenants', tenant];
}
