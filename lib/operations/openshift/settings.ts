import { InputError } from '../../base/errors';
import { privatePath } from '../../base/private-files';
import type { OpenShiftPlan } from '../../model/plan/types';
import type { DeployedLab } from '../../model/stored/manifest';

export function openshiftOf({ manifest: { plan } }: DeployedLab): OpenShiftPlan {
  if (plan.openshift) return plan.openshift;
  throw new InputError(
    `The lab "${plan.lab}" was deployed with no openshift section. Add one to its file, and deploy it again.`,
  );
}

export const minorOf = ({ version }: OpenShiftPlan): number => Number(version.split('.')[1]);

/** Where a file of the lab's cluster is kept on this machine. */
export function clusterFile(
  { manifest }: DeployedLab,
  name: 'install-config.yaml' | 'metadata.json' | 'kubeconfig' | 'kubeadmin-password' | 'log-bundle.tar.gz',
): string {
  return privatePath('openshift', manifest.plan.lab, name);
}
