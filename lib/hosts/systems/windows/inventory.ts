/** How Ansible reaches Windows nodes. Both plugins are set up, so that a play can switch. */
import { type AnyHost, isExisting } from '../../../model/plan/hosts';
import { WINRM_HTTP_PORT, WINRM_HTTPS_PORT } from '../../../model/plan/ports';
import type { Plan, Tenant } from '../../../model/plan/types';
import { usesWinRm } from '../../../model/settings/systems';
import type { KerberosSettings } from '../../../model/settings/types';
import type { Variables } from '../../../model/stored/inventory';

/** The certificate is checked, and TLS does the encrypting. */
const HTTPS: Variables = {
  ansible_winrm_scheme: 'https',
  ansible_winrm_server_cert_validation: 'validate',
  ansible_winrm_message_encryption: 'auto',
  ansible_psrp_protocol: 'https',
  ansible_psrp_cert_validation: 'validate',
  ansible_psrp_message_encryption: 'auto',
};

/** HTTP with encrypted messages, because a built node's certificate is self-signed and would have to go unchecked. */
export function groupVariables({ windowsConnection }: Plan): Variables {
  return {
    ansible_connection: windowsConnection,
    ansible_winrm_scheme: 'http',
    ansible_winrm_transport: 'ntlm',
    ansible_winrm_message_encryption: 'always',
    ansible_psrp_protocol: 'http',
    ansible_psrp_auth: 'ntlm',
    ansible_psrp_message_encryption: 'always',
  };
}

/** Where one node differs from its group. */
export function hostVariables(plan: Plan, tenant: Tenant, node: AnyHost): Variables {
  const [port, user] = isExisting(node) ? [node.port, node.user] : [WINRM_HTTP_PORT, tenant.user];
  return {
    ...addressVariables(plan, node),
    ansible_port: port,
    ...(port === WINRM_HTTPS_PORT && HTTPS),
    ...(plan.kerberos && node.kerberosName && kerberosVariables(plan.kerberos, node.kerberosName, user)),
  };
}

function addressVariables(plan: Plan, node: AnyHost): Variables {
  if (!isExisting(node)) return { ansible_host: node.fqdn };
  const { address, fqdn } = node;
  const sharers = Object.values(plan.existing).filter((each) => usesWinRm(each) && each.address === address);
  // A loop keeps its connection for as long as ansible_host stays the same, even if the port or the proxy changes.
  return sharers.length > 1
    ? { ansible_host: fqdn, ansible_winrm_host: address, ansible_psrp_host: address }
    : { ansible_host: address };
}

function kerberosVariables(
  { realm, user }: KerberosSettings,
  serviceName: string,
  ownUser: string,
): Variables {
  return {
    ansible_user: `${user ?? ownUser.replace(/@.*/, '')}@${realm}`,
    ansible_winrm_transport: 'kerberos',
    ansible_winrm_kerberos_hostname_override: serviceName,
    // The plugin runs kinit with no other variable than PATH.
    ansible_winrm_kinit_env_vars: ['KRB5_CONFIG'],
    ansible_psrp_auth: 'kerberos',
    ansible_psrp_negotiate_hostname_override: serviceName,
  };
}
