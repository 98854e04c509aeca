import { uniq } from 'es-toolkit';
import { DEFAULT_OS } from '../settings/systems';
import type { Environment, Machine } from '../settings/types';
import { imageOf } from './images';
import { dnsZoneOf, qualifiedName } from './names';
import { SSH_PORT } from './ports';
import type { Group, Host, InterfaceEndpoint, Party, Path, Plan, Subnet } from './types';

/** What one feature, or one tenant, adds to the Plan. */
export interface Part {
  readonly subnets?: readonly Subnet[];
  readonly groups?: readonly Group[];
  readonly endpoints?: readonly InterfaceEndpoint[];
  readonly hosts?: readonly Host[];
  readonly paths?: readonly Path[];
}

export function hostBasics(
  environment: Environment,
  id: string,
  machine: Machine,
): Omit<Host, 'role' | 'group' | 'subnet'> {
  return {
    id,
    fqdn: qualifiedName(id, dnsZoneOf(environment)),
    os: DEFAULT_OS,
    sshPort: SSH_PORT,
    size: machine.size,
    diskGb: machine.diskGb,
    image: imageOf(machine),
    packages: [],
    bootCommands: [],
  };
}

export function connect(from: Party, to: Party, ports: readonly number[], purpose: Path['purpose']): Path[] {
  return uniq(ports)
    .sort((a, b) => a - b)
    .map((port) => ({ from, to, port, purpose }));
}

export function zoneCount({ zones }: Pick<Plan, 'zones'>): number {
  return typeof zones === 'number' ? zones : zones.length;
}

export function zonesOf(lab: Pick<Plan, 'zones'>): number[] {
  return Array.from({ length: zoneCount(lab) }, (_, zone) => zone);
}
