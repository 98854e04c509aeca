import { InputError } from '../../../base/errors';
import { get } from '../../../base/records';
import { holdSecret } from '../../../base/secrets';
import { readPem, readSecret } from '../../../base/sources';
import type { AwxTenant } from '../../../clients/awx/types';
import { serverOf } from '../../../clients/kubernetes/kubeconfig';
import { jobsWithin, podOverride } from '../../../hosts/job-pod/pod-spec';
import { kerberosOf } from '../../../lab/access/kerberos';
import { deployCommand } from '../../../lab/access/remedies';
import { holdSecretsOf } from '../../../lab/access/routes';
import { tenantInventory } from '../../../lab/inventory/tenant';
import { keyIds, labMark, namespaceName } from '../../../model/plan/names';
import type { Plan } from '../../../model/plan/types';
import type { AccountToken } from '../../../model/steps/inputs';
import { kubeconfigPaths } from '../../../model/steps/kubeconfig-paths';
import type { DeployedLab } from '../../../model/stored/manifest';

/** What AWX should hold for a tenant of a deployed lab. */
export function awxTenant(lab: DeployedLab, tenant: string, cluster: AwxTenant['cluster']): AwxTenant {
  const { manifest, secrets } = lab;
  const { plan } = manifest;
  holdSecretsOf(lab);
  holdSecret(cluster.token);
  if (!plan.cluster || !Object.hasOwn(plan.tenants, tenant)) {
    throw new InputError(`The deployed lab has no namespace for ${tenant}. Run: ${deployCommand(plan)}`);
  }
  const name = namespaceName(plan.lab, tenant);
  const { socks } = plan.cluster.tunnel;
  const organization = plan.awx ? get(plan.awx.organizations, tenant) : tenant;
  const source = kerberosOf(plan, tenant)?.password;
  const adminPassword = Object.hasOwn(secrets.adminPasswords, tenant)
    ? secrets.adminPasswords[tenant]
    : undefined;
  const password = source ? readSecret(source, 'The Kerberos password') : adminPassword;
  return {
    name,
    mark: labMark(plan, manifest.accountId),
    organization,
    pod: podOverride(plan.cluster, name),
    maxJobs: jobsWithin(plan.cluster.quota),
    cluster,
    machine: {
      username: get(plan.tenants, tenant).user,
      privateKey: get(secrets.privateKeys, keyIds.machine(tenant)),
      ...(password !== undefined && { password }),
    },
    inventory: tenantInventory(plan, tenant, typeof socks === 'number' ? socks : undefined),
  };
}

/** The inputs of the bearer token credential. With no CA, AWX would not check the API's certificate at all. */
export function clusterCredential(plan: Plan, { token, ca }: AccountToken): AwxTenant['cluster'] {
  const { cluster, awx } = plan;
  return {
    url: awx?.clusterUrl ?? cluster?.api ?? serverOf(cluster?.context, kubeconfigPaths(plan)),
    token,
    ca: awx?.clusterCa ? readPem(awx.clusterCa, "The cluster's CA") : ca,
  };
}
