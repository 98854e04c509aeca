import { uniq } from 'es-toolkit';
import type { Environment } from '../settings/types';

/** From "Configuring your firewall" in OpenShift's documentation. */
const RED_HAT = `registry.redhat.io access.redhat.com registry.access.redhat.com registry.connect.redhat.com
  quay.io cdn.quay.io cdn01.quay.io cdn02.quay.io cdn03.quay.io cdn04.quay.io cdn05.quay.io cdn06.quay.io
  quayio-production-s3.s3.amazonaws.com api.openshift.com console.redhat.com sso.redhat.com mirror.openshift.com
  rhcos.mirror.openshift.com storage.googleapis.com cert-api.access.redhat.com api.access.redhat.com
  infogw.api.openshift.com`.split(/\s+/);

/** The same page's narrow list. Its `*.amazonaws.com` would take in every customer's servers. */
function awsDomains(region: string): string[] {
  const global = ['ec2', 'events', 'iam', 'route53', 'sts', 'ec2.us-east-1', 'tagging.us-east-1'];
  const regional = ['ec2', 'elasticloadbalancing', 'sts', 'servicequotas', 'tagging', '.s3', '.s3.dualstack'];
  const names = [...global, '.s3', ...regional.map((service) => `${service}.${region}`)];
  return ['aws.amazon.com', ...names.map((name) => `${name}.amazonaws.com`)];
}

export const PRESETS = {
  openshift: (region: string): string[] => uniq([...RED_HAT, ...awsDomains(region)]),
};

/** The domains that every client of the proxy may reach. */
export function labDomains({ proxy, region }: Environment): string[] {
  return uniq([...proxy.allow, ...proxy.presets.flatMap((name) => PRESETS[name](region))]);
}
