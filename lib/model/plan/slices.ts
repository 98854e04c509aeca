import { keyBy, mapValues } from 'es-toolkit';
import { get } from '../../base/records';
import { INSTALLER, PROXY } from './names';
import { groupOf } from './paths';
import type { Host, Plan } from './types';

/** What setting up one tenant needs: its own part and the shared one, and nothing of the other tenants. */
export function tenantSlice(plan: Plan, tenant: string): Plan {
  const own = <T extends { tenant?: string }>(record: Readonly<Record<string, T>>): Record<string, T> =>
    Object.fromEntries(Object.entries(record).filter(([, item]) => (item.tenant ?? tenant) === tenant));
  const groups = own(plan.groups);
  const isOutsideOrOwn = (group: string | undefined): boolean => group === undefined || group in groups;

  return {
    ...forSetup(plan),
    subnets: own(plan.subnets),
    groups,
    hosts: own(plan.hosts),
    tenants: { [tenant]: get(plan.tenants, tenant) },
    paths: plan.paths.filter(({ from, to }) => isOutsideOrOwn(groupOf(from)) && isOutsideOrOwn(groupOf(to))),
  };
}

/** What setting up the proxy or the registry needs: every tenant's ranges and domains, but no host besides itself. */
export function serviceSlice(plan: Plan, host: string): Plan {
  return { ...forSetup(plan), subnets: {}, hosts: { [host]: get(plan.hosts, host) } };
}

/** What setting up the installer's host needs. */
export function installerSlice(plan: Plan): Plan {
  return serversSlice({ ...plan, puppet: undefined, octopus: undefined }, INSTALLER);
}

/** What setting up the mirror needs: the way to every node. */
export function mirrorSlice(plan: Plan): Plan {
  return { ...forSetup(plan), existing: plan.existing, subnets: {} };
}

/** What calling Puppet and Octopus needs: the way to the proxy, and to any server inside the lab. */
export function serversSlice(plan: Plan, ...alsoTo: readonly string[]): Plan {
  const wayTo = (id: string | undefined): Host[] => {
    const host = id === undefined ? undefined : get(plan.hosts, id);
    return host ? [...wayTo(host.via), host] : [];
  };
  const servers = [plan.puppet?.access.server, plan.puppet?.access.puppetdb, plan.octopus?.access.server];
  const ends = [plan.proxy && PROXY, ...alsoTo, ...servers.map((server) => server?.via)];
  return {
    ...forSetup(plan),
    subnets: {},
    groups: {},
    paths: [],
    tenants: {},
    hosts: keyBy(ends.flatMap(wayTo), (host) => host.id),
  };
}

/** What enrolling one node needs. There is one for each node, so it leaves out the long lists that it does not read. */
export function nodeSlice(plan: Plan, node: Host): Plan {
  const tenant = get(plan.tenants, node.tenant ?? '');
  const slice = serversSlice(plan, node.id);
  return {
    ...slice,
    tags: {},
    operatorKeys: [],
    s3Buckets: [],
    dnsFirewall: undefined,
    registry: undefined,
    openshift: undefined,
    proxy: plan.proxy && { ...plan.proxy, allow: [], connectPorts: [] },
    hosts: mapValues(slice.hosts, (host) => ({ ...host, packages: [], bootCommands: [] })),
    tenants: {
      [tenant.name]: {
        ...tenant,
        nodes: [node.id],
        existingNodes: [],
        allow: [],
        authorizedKeys: [],
        domainJoin: undefined,
      },
    },
  };
}

/** No host is set up differently for these, so a change of them must not run the steps again. */
function forSetup(plan: Plan): Plan {
  return {
    ...plan,
    protected: false,
    lifetime: undefined,
    state: undefined,
    cluster: undefined,
    awx: undefined,
    kerberos: undefined,
    existing: {},
  };
}
