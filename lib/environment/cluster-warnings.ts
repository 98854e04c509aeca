/** What would let a deploy pass, and then fail every job on the lab's own OpenShift. */
import { registryName } from '../hosts/registry/client';
import { parseImage, pathOf } from '../hosts/registry/images';
import { isInCluster, jobsRunInLab } from '../model/plan/cluster';
import { registryPlan } from '../model/plan/shared-hosts';
import { namesServer } from '../model/settings/schema/openshift';
import type { Environment } from '../model/settings/types';

export function* clusterWarnings(environment: Environment): Iterable<string> {
  const { awx, cluster, openshift, egress } = environment;
  if (!cluster || !openshift || !jobsRunInLab(environment)) return;
  if (awx && !awx.clusterUrl && !isInCluster(environment, awx.url) && openshift.companyRanges.length === 0) {
    yield (
      `AWX at ${awx.url} has no way to the private API of the lab's OpenShift, so every job would fail. ` +
      `Run AWX in that cluster, under apps.${openshift.name}.${openshift.baseDomain}, ` +
      'or put its range in openshift.companyRanges, or give awx.clusterUrl.'
    );
  }
  const { image } = cluster.tunnel;
  if (egress === 'disconnected' && !isMirrored(environment, image)) {
    yield (
      `A disconnected cluster cannot pull the tunnel's image ${image}, so every job would fail. ` +
      'List it in registry.images, or set cluster.tunnel.image to a copy in the registry.'
    );
  }
}

function isMirrored(environment: Environment, image: string): boolean {
  const registry = registryPlan(environment);
  const fullName = (name: string): string => {
    const parts = parseImage(name.includes('/') && namesServer(name) ? name : `docker.io/${name}`);
    return `${parts.registry}/${pathOf(parts)}`;
  };
  const name = fullName(image);
  const listed = registry && 'images' in registry ? registry.images : [];
  const places = [
    ...Object.keys(environment.openshift?.mirrors ?? {}),
    ...(registry ? [registryName(registry.server)] : []),
  ];
  return (
    listed.map(fullName).includes(name) ||
    places.some((place) => name.startsWith(place) && '/:@'.includes(name.charAt(place.length)))
  );
}
