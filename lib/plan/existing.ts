import { isIP } from 'node:net';
import type { Environment, ExistingHop, TenantSettings } from '../environment/types';
import { sortedEntries } from '../records';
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
      os: 'linux',
    }));
  const nodes = sortedEntries(settings.existingNodes).map(
    ([name, { kerberosName, ...node }]): ExistingHost => ({
      ...node,
      ...place(nodeId(tenant, name), length),
      role: 'node',
      ...(environment.kerberos && node.os === 'windows' && { kerberosName: kerberosName ?? node.address }),
    }),
  );
  return [
    ...hopsFrom(0, settings.hopsBefore),
    ...hopsFrom(length - settings.hopsAfter.length, settings.hopsAfter),
    ...nodes,
  ];
}

/** What the last of the lab's own hops must reach outside the lab. */
export function outwardPaths({ kerberos }: Environment, from: Party, settings: TenantSettings): Path[] {
  const path = (address: string, port: number, purpose: Path['purpose']): Path => ({
    from,
    to: partyAt(address),
    port,
    purpose,
  });
  const [next] = settings.hopsAfter;
  if (next) return [path(next.address, next.port, 'ssh')];

  const nodes = sortedEntries(settings.existingNodes).map(([, node]) => node);
  const members = [...nodes, ...(settings.domainJoin ? Object.values(settings.nodes) : [])];
  return [
    ...nodes.map(({ address, port, os }) => path(address, port, os === 'windows' ? 'winrm' : 'ssh')),
    ...(kerberos && members.some(({ os }) => os === 'windows')
      ? [path(kerberos.kdc.host, kerberos.kdc.port, 'kerberos')]
      : []),
  ];
}

export function partyAt(address: string): Party {
  return isIP(address) ? { cidr: `${address}/32` } : { domain: address };
}
