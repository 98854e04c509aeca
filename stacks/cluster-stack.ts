import { ExternalProvider } from '@cdktf/provider-external/lib/provider';
import { KubernetesProvider } from '@cdktf/provider-kubernetes/lib/provider';
import { Token } from 'cdktf';
import type { Construct } from 'constructs';
import { AwxAccounts } from '../constructs/awx-accounts';
import { ContainerGroups } from '../constructs/container-groups';
import { expr, literal, local } from '../constructs/hcl';
import { JobFiles } from '../constructs/job-files';
import { JobLimits } from '../constructs/job-limits';
import { LabFacts } from '../constructs/lab-facts';
import { Preflight } from '../constructs/preflight';
import { TenantNamespaces } from '../constructs/tenant-namespaces';
import { kubeconfigPaths } from '../lib/clients/kubernetes/kubeconfig';
import { PROXY_PORT } from '../lib/model/plan/ports';
import type { Plan } from '../lib/model/plan/types';
import { BaseStack } from './base-stack';
import type { LabStack } from './lab-stack';

export interface ClusterStackProps {
  readonly plan: Plan;
  readonly lab: LabStack;
}

const OPENSHIFT_KEY = '^([^/]+\\.)?openshift\\.io/';

/** `<env>_cluster`: everything in Kubernetes and AWX. It exists even when empty, so that it can clean up. */
export class ClusterStack extends BaseStack {
  constructor(scope: Construct, { plan, lab: labStack }: ClusterStackProps) {
    super(scope, plan, 'cluster');
    this.addDependency(labStack);
    new ExternalProvider(this, 'external');
    const lab = new LabFacts(this, 'lab', { plan });

    const candidates = local(this, 'kubeconfig_candidates', literal(kubeconfigPaths(plan)));
    const kubeconfigs = local(
      this,
      'kubeconfigs',
      expr(`[for path in ${candidates} : path if fileexists(path)]`),
    );
    new KubernetesProvider(this, 'kubernetes', {
      // The provider reads KUBE_CONFIG_PATH by itself, and then refuses a list as well.
      configPaths: process.env.KUBE_CONFIG_PATH ? undefined : Token.asList(Token.asAny(expr(kubeconfigs))),
      configContext: literal(plan.cluster?.context),
      proxyUrl: proxyUrlOf(plan, lab),
      // OpenShift annotates and labels what it is given, which would show as a change in every plan.
      ignoreAnnotations: [OPENSHIFT_KEY],
      ignoreLabels: [OPENSHIFT_KEY],
    });

    const namespaces = new TenantNamespaces(this, 'tenants', { plan, kubeconfigs, lab });
    const accounts = new AwxAccounts(this, 'accounts', { plan, namespaces });
    const files = new JobFiles(this, 'files', { plan, namespaces, lab });
    const limits = new JobLimits(this, 'limits', { plan, namespaces, lab });
    const dependsOn = [accounts, files, limits].flatMap(({ resources }) => resources);
    new ContainerGroups(this, 'awx', { plan, accounts, lab, dependsOn });
    new Preflight(this, 'preflight', { plan, part: 'cluster' });
  }
}

function proxyUrlOf({ cluster, openshift }: Plan, { facts }: LabFacts): string | undefined {
  const [squid, own] = [`${facts}.proxyAddress`, `${facts}.apiProxy`];
  if (cluster?.viaProxy) return expr(`${squid} == "" ? null : format("http://%s:${PROXY_PORT}", ${squid})`);
  return openshift && expr(`${own} == "" ? null : ${own}`);
}
