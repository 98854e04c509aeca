import { isAddress } from '../../base/ip-ranges';
import { sortedEntries } from '../../base/records';
import { DEFAULT_OS, factsOf } from '../settings/systems';
import type { Environment, ExistingHop, TenantSettings } from '../settings/types';
import { companyRanges } from './layout';
import { dnsZoneOf, hopId, nodeId, qualifiedName } from './names';
import type { ExistingHost, Party, Path } from './types';

export function chainLength({ hopsBefore, jumphosts, hopsAfter }: TenantSettings): number {
  return hopsBefore.length + jumphosts.length + hopsAfter.length;
}

export function existingHosts(
  environment: Environment,
  tenant: string,
  settings: TenantSettings,
): ExistingHost[] {
  const length = chainLength(settings);
  const place = (id: string, after: number): Pick<ExistingHost, 'id' | 'tenant' | 'fqdn' | 'via'> => ({
    id,
    tenant,
    fqdn: qualifiedName(id, dnsZoneOf(environment)),
    ...(after > 0 && { via: hopId(tenant, after) }),
  });
  const hopsFrom = (start: number, hops: readonly ExistingHop[]): ExistingHost[] =>
    hops.map((hop, index) => ({
      ...hop,
      ...place(hopId(tenant, start + index + 1), start + index),
      role: 'hop',
      os: DEFAULT_OS,
    }));
  const nodes = sortedEntries(settings.existingNodes).map(
    ([name, { kerberosName, ...node }]): ExistingHost => ({
      ...node,
      ...place(nodeId(tenant, name), length),
      role: 'node',
      ...(environment.kerberos &&
        factsOf(node).joinsDomain && { kerberosName: kerberosName ?? node.address }),
    }),
  );
  return [
    ...hopsFrom(0, settings.hopsBefore),
    ...hopsFrom(length - settings.hopsAfter.length, settings.hopsAfter),
    ...nodes,
  ];
}

/** What the last of the lab's own hops must reach outside the lab. */
export function outwardPaths(environment: Environment, from: Party, settings: TenantSettings): Path[] {
  const { kerberos } = environment;
  const paths = (address: string, port: number, purpose: Path['purpose']): Path[] =>
    partiesAt(environment, address).map((to) => ({ from, to, port, purpose }));
  const [next] = settings.hopsAfter;
  if (next) return paths(next.address, next.port, 'ssh');

  const nodes = sortedEntries(settings.existingNodes).map(([, node]) => node);
  const members = [...nodes, ...(settings.domainJoin ? Object.values(settings.nodes) : [])];
  return [
    ...nodes.flatMap((node) => paths(node.address, node.port, factsOf(node).connection)),
    ...(kerberos && members.some((node) => factsOf(node).joinsDomain)
      ? paths(kerberos.kdc.host, kerberos.kdc.port, 'kerberos')
      : []),
  ];
}

export function partiesAt(environment: Environment, address: string): Party[] {
  if (isAddress(address)) return [{ cidr: `${address}/32` }];
  const ranges = companyRanges(environment, address);
  return ranges.length > 0 ? ranges.map((cidr) => ({ cidr, domain: address })) : [{ domain: address }];
}
