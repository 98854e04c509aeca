/** metadata.json, which is all that `openshift-install destroy cluster` needs. */
import { clusterDomain } from '../../model/plan/cluster';
import { labVpc, type LabVpc } from '../../model/stored/lab-vpc';
import type { DeployedLab } from '../../model/stored/manifest';
import { serviceEndpoints } from './proxy';
import { openshiftOf } from './settings';

/** The installer cuts the cluster's name to this length, and adds five random characters. */
const NAME_IN_INFRA_ID = 21;

export function vpcOf({ manifest: { plan, vpcId } }: DeployedLab): LabVpc {
  return labVpc(plan, vpcId);
}

/** Nothing if the text is not whole metadata of a cluster in the lab's region. */
export function infraIdIn(lab: DeployedLab, text: string): string | undefined {
  try {
    const { infraID, aws } = JSON.parse(text) as { infraID: unknown; aws: { region: unknown } };
    return typeof infraID === 'string' && aws.region === lab.manifest.plan.region ? infraID : undefined;
  } catch {
    return undefined;
  }
}

/** EKS and other installers use the same tags, and their clusters are not hoplab's to destroy. */
export function isNamedAsOwn(lab: DeployedLab, infraId: string): boolean {
  const name = openshiftOf(lab).name.slice(0, NAME_IN_INFRA_ID).replace(/-+$/, '');
  return infraId.startsWith(name) && /^-[a-z0-9]{5}$/.test(infraId.slice(name.length));
}

export function rebuildMetadata(lab: DeployedLab, infraId: string): string {
  const openshift = openshiftOf(lab);
  return JSON.stringify({
    clusterName: openshift.name,
    clusterID: '',
    infraID: infraId,
    aws: {
      region: lab.manifest.plan.region,
      serviceEndpoints: serviceEndpoints(lab),
      identifier: ['kubernetes.io', 'sigs.k8s.io/cluster-api-provider-aws'].map((prefix) => ({
        [`${prefix}/cluster/${infraId}`]: 'owned',
      })),
      clusterDomain: clusterDomain(openshift),
    },
  });
}
