import { hostNames } from '../plan/names';
import { WINRM_HTTP_PORT } from '../plan/paths';
import type { Host, Plan } from '../plan/types';
import { get } from '../records';
import type { Inventory, Variables } from './types';

/** `web1.org1`, which is unique in a lab. */
export const inventoryName = (host: Host): string => hostNames(host)[1];

/** A tenant's nodes, in the groups `linux` and `windows`. It holds no secret. */
export function tenantInventory(plan: Plan, tenant: string, socksPort: number | undefined): Inventory {
  const nodes = get(plan.tenants, tenant).nodes.map((id) => get(plan.hosts, id));
  const named = (os: Host['os']): string[] => nodes.filter((node) => node.os === os).map(inventoryName);
  const [linux, windows] = [named('linux'), named('windows')];
  return {
    hosts: Object.fromEntries(nodes.map((node) => [inventoryName(node), hostVariables(node)])),
    groups: {
      ...(linux.length > 0 && { linux: { hosts: linux, vars: {} } }),
      ...(windows.length > 0 && { windows: { hosts: windows, vars: windowsVariables(plan, socksPort) } }),
    },
  };
}

/** `ansible_host` is literal: under delegate_to, a template would name the host that delegates. */
function hostVariables({ fqdn, os, sshPort }: Host): Variables {
  return { ansible_host: fqdn, ansible_port: os === 'windows' ? WINRM_HTTP_PORT : sshPort };
}

/**
 * Both plugins are set up, so that a play can switch. HTTP with encrypted messages, because the HTTPS
 * listener's certificate is self-signed and would have to go unchecked.
 */
function windowsVariables({ windowsConnection }: Plan, socksPort: number | undefined): Variables {
  // With the h, the last hop looks names up.
  const proxy = `socks5h://127.0.0.1:${socksPort}`;
  return {
    ansible_connection: windowsConnection,
    ansible_winrm_scheme: 'http',
    ansible_winrm_transport: 'ntlm',
    ansible_winrm_message_encryption: 'always',
    ansible_psrp_protocol: 'http',
    ansible_psrp_auth: 'ntlm',
    ansible_psrp_message_encryption: 'always',
    ...(socksPort !== undefined && { ansible_winrm_proxy: proxy, ansible_psrp_proxy: proxy }),
  };
}
