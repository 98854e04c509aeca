import { uniq } from 'es-toolkit';
import type { SshConnection } from '../../../clients/ssh/connection';
import { clientOf } from '../../../model/plan/clients';
import type { SetupHost, SetupPlan } from '../../../model/plan/needs';
import { pathsToHost } from '../../../model/plan/paths';
import { registryClientCommands } from '../../registry/client';
import { call, runScript } from '../../shell/script';
import { namedNodes } from '../node-names';
import type { SetUpJob } from '../types';
import { accountCommands } from './accounts';
import { hostsFileCommand } from './hosts-file';
import { proxyClientCommands } from './proxy-settings';

export async function setUpLinux(
  node: SshConnection,
  { lab, host, ownCommands }: SetUpJob,
  bootKeys?: string,
): Promise<void> {
  const { role, tenant = '' } = host;
  await runScript(node, 'set up its accounts', [
    ...accountCommands(lab, host, bootKeys),
    ...systemCommands(lab.manifest.plan, host),
    ...(role === 'node' ? [hostsFileCommand(namedNodes(lab.manifest, tenant))] : []),
    ...(role === 'proxy' || role === 'registry' ? [] : proxyClientCommands(lab, host)),
    ...(role === 'node' || role === 'installer' ? registryClientCommands(lab, clientOf(host)) : []),
    ...ownCommands,
  ]);
}

/** Keeps the image's own resolver and firewall from blocking what the Plan permits. */
export function systemCommands(plan: SetupPlan, host: SetupHost): string[] {
  const ports = pathsToHost(plan, host)
    .filter(({ purpose }) => purpose !== 'ssh' && purpose !== 'winrm')
    .map(({ port, lastPort = port, udp }) => `${uniq([port, lastPort]).join('-')}/${udp ? 'udp' : 'tcp'}`);
  return ['bypass_resolved', call('open_ports', ...uniq([`${host.sshPort}/tcp`, ...ports]))];
}
