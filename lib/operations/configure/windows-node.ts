import { setTimeout as sleep } from 'node:timers/promises';
import { get } from '../../base/records';
import { readSecret } from '../../base/sources';
import type { SshConnection } from '../../clients/ssh/connection';
import { noProxy, proxyUrl } from '../../hosts/squid/address';
import { configureWindows, type WindowsSpec } from '../../hosts/systems/windows';
import { keyIds } from '../../model/plan/names';
import type { SetupHost } from '../../model/plan/needs';
import type { SetupLab } from '../../model/steps/lab';
import type { SetupSession } from './session';

/** Long enough for Windows to have stopped sshd. */
const SHUTDOWN_MS = 60_000;

export async function configureWindowsNode(
  session: SetupSession,
  host: SetupHost,
  tenant: string,
  connection: SshConnection,
): Promise<void> {
  const { restarting } = await configureWindows(connection, windowsSpec(session.lab, host, tenant));
  if (!restarting) return;
  session.log(`${host.id}: restarting to join its domain`);
  await sleep(SHUTDOWN_MS);
  await session.reconnect(host.id);
}

export function windowsSpec(lab: SetupLab, host: SetupHost, tenant: string): WindowsSpec {
  const { plan, publicKeys } = lab.manifest;
  const { user, authorizedKeys, domainJoin } = get(plan.tenants, tenant);
  const hostKey = keyIds.host(host.id);
  return {
    fqdn: host.fqdn,
    hostKey: { privateKey: get(lab.secrets.privateKeys, hostKey), publicKey: get(publicKeys, hostKey) },
    operatorKeys: [...plan.operatorKeys],
    user,
    password: get(lab.secrets.adminPasswords, tenant),
    userKeys: [get(publicKeys, keyIds.machine(tenant)), ...authorizedKeys],
    proxy: { url: proxyUrl(lab, tenant), bypass: noProxy(plan) },
    domainJoin: domainJoin && {
      ...domainJoin,
      password: readSecret(domainJoin.password, `The password of ${domainJoin.user}`),
    },
  };
}
