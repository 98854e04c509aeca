import { ExternalProvider } from '@cdktf/provider-external/lib/provider';
import { KubernetesProvider } from '@cdktf/provider-kubernetes/lib/provider';
import { Construct } from 'constructs';
import { PROXY_PORT } from '../lib/model/plan/ports';
import type { Plan } from '../lib/model/plan/types';
import { kubeconfigPaths } from '../lib/model/steps/kubeconfig-paths';
import { placeOfPlan } from '../lib/model/stored/state-place';
import { AwxAccounts } from './awx-accounts';
import { ContainerGroups } from './container-groups';
import { expr, listExpr, literal, local } from './hcl';
import { STATE_CONTEXT } from './hook-command';
import { JobFiles } from './job-files';
import { JobLimits } from './job-limits';
import { LabFacts } from './lab-facts';
import { Preflight } from './preflight';
import type { WithPlan } from './props';
import { addMissingProviders } from './providers';
import { SecretCleanup } from './secret-cleanup';
import { StateCheck } from './state-check';
import { TenantNamespaces } from './tenant-namespaces';

const OPENSHIFT_KEY = '^([^/]+\\.)?openshift\\.io/';

/** All that a lab has in Kubernetes and AWX. It reads the deployed lab while planning, so it needs a later stack. */
export class LabCluster extends Construct {
  readonly namespaces: TenantNamespaces;
  readonly provider: KubernetesProvider;

  constructor(scope: Construct, id: string, { plan }: WithPlan) {
    super(scope, id);
    this.node.setContext(STATE_CONTEXT, placeOfPlan(plan));
    addMissingProviders(this, { external: ExternalProvider });
    const check = new StateCheck(this, { plan, part: 'cluster' });
    new SecretCleanup(this, 'secret_cleanup', { plan, part: 'cluster', check });
    const lab = new LabFacts(this, 'lab', { plan });

    const candidates = local(this, 'kubeconfig_candidates', literal(kubeconfigPaths(plan)));
    const kubeconfigs = local(
      this,
      'kubeconfigs',
      expr(`[for path in ${candidates} : path if fileexists(path)]`),
    );
    this.provider = new KubernetesProvider(this, 'kubernetes', {
      // The provider reads KUBE_CONFIG_PATH by itself, and then refuses a list as well.
      configPaths: process.env.KUBE_CONFIG_PATH ? undefined : listExpr(kubeconfigs),
      configContext: literal(plan.cluster?.context),
      proxyUrl: proxyUrlOf(plan, lab),
      // OpenShift annotates and labels what it is given, which would show as a change in every plan.
      ignoreAnnotations: [OPENSHIFT_KEY],
      ignoreLabels: [OPENSHIFT_KEY],
    });

    const namespaces = new TenantNamespaces(this, 'tenants', { plan, kubeconfigs, lab });
    this.namespaces = namespaces;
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
