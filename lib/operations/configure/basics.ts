import { uniq } from 'es-toolkit';
import { call } from '../../hosts/shell/script';
import type { SetupHost, SetupPlan } from '../../model/plan/needs';
import { pathsTo } from '../../model/plan/paths';
import type { SetupLab } from '../../model/steps/lab';
import { accountCommands } from './accounts';

/** What every Linux host gets first. */
export function basicCommands(lab: SetupLab, host: SetupHost): string[] {
  return [...accountCommands(lab, host), ...systemCommands(lab.manifest.plan, host)];
}

/** Keeps the image's own resolver and firewall from blocking what the Plan permits. */
export function systemCommands(plan: SetupPlan, host: SetupHost): string[] {
  const ports = pathsTo(plan, host.group)
    .filter(({ purpose }) => purpose !== 'ssh' && purpose !== 'winrm')
    .map(({ port, lastPort = port, udp }) => `${uniq([port, lastPort]).join('-')}/${udp ? 'udp' : 'tcp'}`);
  return ['bypass_resolved', call('open_ports', ...uniq(ports))];
}
