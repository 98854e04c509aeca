import type { Disk } from '../settings/schema/disks';
import type { Host } from './types';

export interface HostDisk extends Disk {
  /** `<tenant>/<node>/<disk>`, its key in Terraform and in the Manifest. */
  readonly id: string;
  readonly name: string;
}

type WithDisks = Pick<Host, 'id' | 'disks'>;

export function disksOf({ id, disks = {} }: WithDisks): HostDisk[] {
  return Object.entries(disks).map(([name, disk]) => ({ ...disk, id: `${id}/${name}`, name }));
}

export const disksIn = ({ hosts }: { readonly hosts: Readonly<Record<string, WithDisks>> }): HostDisk[] =>
  Object.values(hosts).flatMap(disksOf);

export const hostOfDisk = (id: string): string => id.slice(0, id.lastIndexOf('/'));

/** Linux and Windows both take these. The letters before f may belong to the root disk or to instance stores. */
const DEVICES = [...'fghijklmnopqrstuvwxyz'].map((letter) => `/dev/xvd${letter}`);

/** The device name of each disk. One that is attached keeps the name that it `holds`, so no edit moves another disk. */
export function assignDevices(
  ids: readonly string[],
  holds: Readonly<Record<string, string>>,
): Record<string, string> {
  const devices = new Map(Object.entries(holds).filter(([id]) => ids.includes(id)));
  for (const id of ids.filter((each) => !devices.has(each)).sort()) {
    const isIn = (entries: Iterable<[string, string]>, device: string): boolean =>
      [...entries].some(([other, its]) => its === device && hostOfDisk(other) === hostOfDisk(id));
    const free = DEVICES.filter((device) => !isIn(devices, device));
    // A guest may be slow to give up the name of a disk that is leaving, so such a name comes last.
    const chosen = free.find((device) => !isIn(Object.entries(holds), device)) ?? free[0];
    if (chosen) devices.set(id, chosen);
  }
  return Object.fromEntries(devices);
}
