import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { KubernetesProvider } from '@cdktf/provider-kubernetes/lib/provider';
import { Token } from 'cdktf';
import type { Construct } from 'constructs';
import { expr, literal, local } from '../constructs/hcl';
import { TenantNamespaces } from '../constructs/tenant-namespaces';
import { stackName } from '../lib/plan/names';
import type { Plan } from '../lib/plan/types';
import { BaseStack } from './base-stack';
import type { LabStack } from './lab-stack';

export interface ClusterStackProps {
  readonly plan: Plan;
  readonly lab: LabStack;
  /** @default the kubeconfig's current context */
  readonly context?: string;
}

/** `<env>_cluster`: everything in Kubernetes. It exists even when empty, so that it can clean up. */
export class ClusterStack extends BaseStack {
  constructor(scope: Construct, { plan, lab, context }: ClusterStackProps) {
    super(scope, stackName(plan.lab, 'cluster'));
    this.addDependency(lab);

    const candidates = local(this, 'kubeconfig_candidates', literal(kubeconfigPaths()));
    const kubeconfigs = local(
      this,
      'kubeconfigs',
      expr(`[for path in ${candidates} : path if fileexists(path)]`),
    );
    new KubernetesProvider(this, 'kubernetes', {
      // The provider reads KUBE_CONFIG_PATH by itself, and then refuses a list as well.
      configPaths: process.env.KUBE_CONFIG_PATH ? undefined : Token.asList(Token.asAny(expr(kubeconfigs))),
      configContext: literal(context),
      // OpenShift annotates what it is given, which would show as a change in every plan.
      ignoreAnnotations: ['^([^/]+\\.)?openshift\\.io/'],
    });
    new TenantNamespaces(this, 'tenants', { plan, kubeconfigs });
  }
}

/** Where kubectl looks. The provider does not read KUBECONFIG by itself. */
function kubeconfigPaths(): string[] {
  const paths = process.env.KUBE_CONFIG_PATH || process.env.KUBECONFIG || join(homedir(), '.kube', 'config');
  return paths
    .split(delimiter)
    .filter(Boolean)
    .map((path) => resolve(path));
}
