import { uniq } from 'es-toolkit';
import { call } from '../../hosts/shell/script';
import { pathsTo } from '../../model/plan/paths';
import type { Host, Plan } from '../../model/plan/types';

/** Keeps the image's own resolver and firewall from blocking what the Plan permits. */
export function systemCommands(plan: Plan, host: Host): string[] {
  const ports = pathsTo(plan, host.group)
    .filter(({ purpose }) => purpose !== 'ssh' && purpose !== 'winrm')
    .map(({ port, lastPort = port, udp }) => `${uniq([port, lastPort]).join('-')}/${udp ? 'udp' : 'tcp'}`);
  return ['bypass_resolved', call('open_ports', ...uniq(ports))];
}
