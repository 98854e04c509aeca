/** How the cluster and the installer use squid, and what they reach without it. */
import { uniq } from 'es-toolkit';
import { get } from '../../base/records';
import { proxyUrl } from '../../hosts/squid/address';
import { clusterDomain } from '../../model/plan/cluster';
import { GROUPS, OPENSHIFT_CLIENT } from '../../model/plan/names';
import { serviceHost } from '../../model/plan/partition';
import type { DeployedLab } from '../../model/stored/manifest';
import { openshiftOf } from './settings';

export function clusterProxy(
  lab: DeployedLab,
): Record<'httpProxy' | 'httpsProxy' | 'noProxy', string> | undefined {
  const url = proxyUrl(lab, OPENSHIFT_CLIENT);
  if (!url) return undefined;
  const s3 = ['s3', 's3.dualstack'].map((name) => serviceHost(name, lab.manifest.plan.region));
  const noProxy = [...directNames(lab), ...s3.flatMap((name) => [name, `.${name}`])].join(',');
  return { httpProxy: url, httpsProxy: url, noProxy };
}

/** The installer's host has no route to the S3 gateway endpoint, so its S3 calls go through squid. */
export function installerProxyVariables(lab: DeployedLab): Record<string, string> {
  const url = proxyUrl(lab, OPENSHIFT_CLIENT);
  if (!url) return {};
  const direct = ['localhost', '127.0.0.1', ...directNames(lab)].join(',');
  return Object.fromEntries(
    Object.entries({ http_proxy: url, https_proxy: url, no_proxy: direct }).flatMap(([name, value]) => [
      [name, value],
      [name.toUpperCase(), value],
    ]),
  );
}

/** Nothing unless the environment file asks for them. */
export function serviceEndpoints(lab: DeployedLab): { name: string; url: string }[] | undefined {
  if (!openshiftOf(lab).serviceEndpoints) return undefined;
  return services(lab).map((name) => ({ name, url: `https://${get(lab.manifest.endpointNames, name)}` }));
}

function directNames(lab: DeployedLab): string[] {
  const { plan, endpointNames } = lab.manifest;
  const names = [
    plan.cidr,
    `.${plan.dnsZone}`,
    `.${clusterDomain(openshiftOf(lab))}`,
    ...services(lab).flatMap((name) => [serviceHost(name, plan.region), get(endpointNames, name)]),
  ];
  return uniq(names.map((name) => name.toLowerCase()));
}

function services({ manifest: { plan } }: DeployedLab): string[] {
  return Object.values(plan.endpoints).flatMap(({ id, group }) => (group === GROUPS.openshift ? [id] : []));
}
