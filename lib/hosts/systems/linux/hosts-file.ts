import { call, encoded, lines } from '../../shell/script';
import { hostsLine, type HostsEntry } from '../node-names';

/** At each boot, cloud-init writes /etc/hosts anew from the template of the image's family. */
const TEMPLATES = ['debian', 'redhat', 'suse'].map((family) => `/etc/cloud/templates/hosts.${family}.tmpl`);

export function hostsFileCommand(nodes: readonly HostsEntry[]): string {
  // Without the second line, a lookup for IPv6 alone would go on to DNS, where `db.shop` is somebody's public name.
  const entries = nodes.flatMap((node) => [hostsLine(node), `::ffff:${node.address} ${node.inventoryName}`]);
  return call('put_hosts', encoded(lines(entries)), ...TEMPLATES);
}
