/** Kerberos knows no SOCKS, so the KDC is reached by a forwarded loopback port. */
import { writePrivateFile } from '../../base/private-files';
import { get } from '../../base/records';
import { loopback } from '../../clients/tunnel/addresses';
import type { TunnelSpec } from '../../clients/tunnel/types';
import { krb5Conf } from '../../hosts/job-pod/krb5';
import { nodesOf } from '../../model/plan/hosts';
import type { Plan } from '../../model/plan/types';
import type { KerberosSettings } from '../../model/settings/types';
import { accessPath, type ExportedLab } from './key-files';
import { tenantPorts } from './ports';

/** The lab's settings, if any of the tenant's nodes uses them. */
export function kerberosOf(plan: Plan, tenant: string): KerberosSettings | undefined {
  const nodes = nodesOf(plan, get(plan.tenants, tenant));
  return nodes.some(({ kerberosName }) => kerberosName !== undefined) ? plan.kerberos : undefined;
}

/** What a workstation's tunnel adds for a tenant with Kerberos hosts. Writes the krb5.conf that `env` names. */
export function kerberosForward(lab: ExportedLab, tenant: string): Pick<TunnelSpec, 'forwards' | 'env'> {
  const { plan } = lab.manifest;
  const kerberos = kerberosOf(plan, tenant);
  if (!kerberos) return { forwards: [], env: {} };
  const port = tenantPorts(plan, get(plan.tenants, tenant)).kdc;
  const file = accessPath(lab, 'kerberos', `${tenant}.conf`);
  writePrivateFile(file, krb5Conf(kerberos.realm, port));
  return { forwards: [{ from: loopback(undefined, port), to: kerberos.kdc }], env: { KRB5_CONFIG: file } };
}
