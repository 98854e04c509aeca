import { stringify } from 'yaml';
import { get, sortedEntries } from '../../base/records';
import type { DeployedLab } from '../../model/stored/manifest';
import { imageDigestSources, pullSecret, trustBundle } from './images';
import { clusterProxy, serviceEndpoints } from './proxy';
import { minorOf, openshiftOf } from './settings';
import { readSshKey } from './ssh-key';

export interface InstallConfig {
  /** It holds passwords. */
  readonly text: string;
  readonly warnings: readonly string[];
}

const FIRST_WITH_VPC_SUBNETS = 19;
/** The oldest that is known to take them. 4.14 does not. */
const FIRST_WITH_SPACES_IN_TAGS = 18;
const MAX_USER_TAGS = 25;
const CONTROL_PLANE_MACHINES = 3;

export function installConfig(lab: DeployedLab): InstallConfig {
  const { plan, subnets } = lab.manifest;
  const openshift = openshiftOf(lab);
  const minor = minorOf(openshift);
  const ids = Object.keys(openshift.subnets).map((id) => get(subnets, id).id);
  const tags = sortedEntries(plan.tags)
    .filter(([key, value]) => isUserTag(key, value, minor))
    .slice(0, MAX_USER_TAGS);
  const additionalTrustBundle = trustBundle(lab);
  const config = {
    apiVersion: 'v1',
    metadata: { name: openshift.name },
    baseDomain: openshift.baseDomain,
    publish: 'Internal',
    credentialsMode: openshift.credentialsMode,
    controlPlane: machinePool('master', CONTROL_PLANE_MACHINES, openshift.controlPlaneSize),
    compute: [machinePool('worker', openshift.workers, openshift.workerSize)],
    networking: {
      networkType: 'OVNKubernetes',
      machineNetwork: [{ cidr: plan.cidr }],
      clusterNetwork: [{ cidr: openshift.clusterNetwork, hostPrefix: 23 }],
      serviceNetwork: [openshift.serviceNetwork],
    },
    platform: {
      aws: {
        region: plan.region,
        ...(minor >= FIRST_WITH_VPC_SUBNETS
          ? { vpc: { subnets: ids.map((id) => ({ id })) } }
          : { subnets: ids }),
        serviceEndpoints: serviceEndpoints(lab),
        userTags: tags.length > 0 ? Object.fromEntries(tags) : undefined,
      },
    },
    proxy: clusterProxy(lab),
    imageDigestSources: imageDigestSources(lab),
    additionalTrustBundle,
    additionalTrustBundlePolicy: additionalTrustBundle && 'Always',
    sshKey: openshift.sshKey && readSshKey(openshift.sshKey),
    pullSecret: pullSecret(lab),
  };
  return {
    // The installer reads YAML 1.1, in which a plain `no` is not text.
    text: stringify(config, { compat: 'yaml-1.1', lineWidth: 0 }),
    warnings: Object.keys(plan.tags)
      .filter((key) => !tags.some(([kept]) => kept === key))
      .map((key) => `The cluster's resources do not get the tag "${key}": the installer would refuse it.`),
  };
}

function machinePool(name: string, replicas: number, type?: string): object {
  return { name, replicas, platform: type ? { aws: { type } } : {} };
}

function isUserTag(key: string, value: string, minor: number): boolean {
  const text = minor >= FIRST_WITH_SPACES_IN_TAGS ? /^[\w.:/=+@ -]+$/ : /^[\w.:/=+@-]+$/;
  const isReserved = /^name$/i.test(key) || /^([^/]*\.)?(kubernetes|openshift)\.io\//.test(key);
  return !isReserved && text.test(key) && text.test(value);
}
