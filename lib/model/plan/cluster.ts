/** Where the lab's own OpenShift cluster is, and what runs in it. */
import type { Environment } from '../settings/types';
import type { OpenShiftPlan } from './types';

export const clusterDomain = ({ name, baseDomain }: OpenShiftPlan): string => `${name}.${baseDomain}`;

/** With no `egressFrom`, job pods run on the lab's own OpenShift, if it has one. */
export function jobsRunInLab({
  cluster,
  openshift,
}: {
  cluster?: Environment['cluster'];
  openshift?: object;
}): boolean {
  return openshift !== undefined && cluster?.egressFrom.length === 0;
}

/** Whether a URL's host is in the domain of the lab's own OpenShift, whose names and balancers are private. */
export function isInCluster(
  { openshift }: { openshift?: { name: string; baseDomain: string } },
  url: string,
): boolean {
  if (!openshift || !URL.canParse(url)) return false;
  return new URL(url).hostname.endsWith(`.${openshift.name}.${openshift.baseDomain}`);
}
