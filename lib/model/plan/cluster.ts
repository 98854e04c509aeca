/** Where the lab's own OpenShift cluster is, and what runs in it. */
import type { Environment, OpenShiftSettings } from '../settings/types';

type Cluster = Pick<OpenShiftSettings, 'name' | 'baseDomain'>;

/** An Environment and a Plan are both one. */
type Lab = Pick<Environment, 'cluster'> & { readonly openshift?: Cluster };

export const clusterDomain = ({ name, baseDomain }: Cluster): string => `${name}.${baseDomain}`;

/** With no `egressFrom`, job pods run on the lab's own OpenShift, if it has one. */
export function jobsRunInLab({ cluster, openshift }: Lab): boolean {
  return openshift !== undefined && cluster?.egressFrom.length === 0;
}

/** Whether a URL's host is in the domain of the lab's own OpenShift, whose names and balancers are private. */
export function isInCluster({ openshift }: Lab, url: string): boolean {
  if (!openshift || !URL.canParse(url)) return false;
  return new URL(url).hostname.endsWith(`.${clusterDomain(openshift)}`);
}
