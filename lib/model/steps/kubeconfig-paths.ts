/** Where Terraform's provider and the steps look for the cluster. They must agree. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { privatePath } from '../../base/private-files';
import { isInCluster } from '../plan/cluster';
import type { Plan } from '../plan/types';

const namedPaths = (): string | undefined =>
  process.env.KUBE_CONFIG_PATH || process.env.KUBECONFIG || undefined;

/** What `hoplab openshift install` saves. */
export const installedKubeconfig = (lab: string): string => privatePath('openshift', lab, 'kubeconfig');

/** Also with no cluster section, whose namespaces may have yet to be deleted. */
export function takesInstalled(plan: Plan): boolean {
  const { egressFrom = [], context, api } = plan.cluster ?? {};
  const isElsewhere = egressFrom.length > 0 || (api !== undefined && !isInCluster(plan, api));
  return plan.openshift !== undefined && !isElsewhere && !namedPaths() && !context;
}

/** Whether the kubeconfig in use is the one that the install saved. */
export const usesInstalled = (plan: Plan): boolean =>
  takesInstalled(plan) && existsSync(installedKubeconfig(plan.lab));

/** The installer's own file, or where kubectl looks. Terraform's provider does not read KUBECONFIG by itself. */
export function kubeconfigPaths(plan?: Plan): string[] {
  // Alone, because every install gives its context and user the same name.
  if (plan && usesInstalled(plan)) return [installedKubeconfig(plan.lab)];
  const paths = namedPaths() ?? join(homedir(), '.kube', 'config');
  return paths
    .split(delimiter)
    .filter(Boolean)
    .map((path) => resolve(path));
}
