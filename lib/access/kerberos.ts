/** Kerberos knows no SOCKS, so the KDC is reached by a forwarded loopback port. */
import type { Endpoint, KerberosSettings } from '../environment/types';
import type { Lab } from '../manifest/types';
import { nodesOf } from '../plan/hosts';
import type { Plan } from '../plan/types';
import { privatePath, writePrivateFile } from '../private-files';
import { get } from '../records';
import { tenantPorts } from './ports';

export interface KerberosForward {
  readonly forward: { readonly port: number; readonly to: Endpoint };
  readonly env: Record<string, string>;
}

/** The lab's settings, if any of the tenant's nodes uses them. */
export function kerberosOf(plan: Plan, tenant: string): KerberosSettings | undefined {
  const nodes = nodesOf(plan, get(plan.tenants, tenant));
  return nodes.some(({ kerberosName }) => kerberosName !== undefined) ? plan.kerberos : undefined;
}

/** TCP only, as a forward carries nothing else, and no DNS, which here does not know the hosts. */
export function krb5Conf(realm: string, port: number): string {
  return `[libdefaults]
  default_realm = ${realm}
  udp_preference_limit = 1
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false

[realms]
  ${realm} = {
    kdc = 127.0.0.1:${port}
  }
`;
}

/** What a workstation's tunnel adds for a tenant with Kerberos hosts. Writes the krb5.conf that `env` names. */
export function kerberosForward({ manifest: { plan } }: Lab, tenant: string): KerberosForward | undefined {
  const kerberos = kerberosOf(plan, tenant);
  if (!kerberos) return undefined;
  const port = tenantPorts(plan, get(plan.tenants, tenant)).kdc;
  const file = privatePath('access', plan.lab, 'kerberos', `${tenant}.conf`);
  writePrivateFile(file, krb5Conf(kerberos.realm, port));
  return { forward: { port, to: kerberos.kdc }, env: { KRB5_CONFIG: file } };
}
