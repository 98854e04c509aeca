/** What a lab's hosts may look up. Entries are in squid's notation: a leading dot takes in the subdomains. */
import { isAddress } from '../../base/ip-ranges';
import { runnerEndpoints, serversOf } from '../enrolment';
import { withoutCovered } from './domains';
import type { Plan } from './types';

/** AWS's own site, and so one that every lab can look up and no private host can reach. */
export const OUTSIDE_SITE = 'checkip.amazonaws.com';

/** Those that Debian's and Ubuntu's images name. Set-up adds any other that it finds on an image. */
export const STOCK_PACKAGE_SERVERS = [
  '.debian.org',
  '.archive.ubuntu.com',
  '.ports.ubuntu.com',
  'security.ubuntu.com',
];

/** AWS's limit for one entry, with its `*.` and its final dot. */
const LONGEST_ENTRY = 255;

/** Where registries send a client for its token and for layers, besides their own subdomains. */
const REGISTRY_HELPERS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^docker\.io$/, ['.docker.com', '.r2.cloudflarestorage.com']],
  [/^ghcr\.io$/, ['pkg-containers.githubusercontent.com']],
  [/(^|\.)gcr\.io$|\.pkg\.dev$/, ['storage.googleapis.com']],
  [/^registry\.gitlab\.com$/, ['gitlab.com', '.gitlab-static.net', 'storage.googleapis.com']],
  [/^registry\.k8s\.io$/, ['.pkg.dev', '.cloudfront.net', 'storage.googleapis.com']],
  [/^public\.ecr\.aws$/, ['.cloudfront.net']],
  [/^quay\.io$|\.redhat\.(io|com)$/, ['.quay.io', '.access.redhat.com', 'sso.redhat.com']],
  [/^registry\.fedoraproject\.org$/, ['.quay.io']],
];

/** The entries of the DNS firewall's lists in AWS's notation, which has a final dot and no entry for both. */
export function firewallDomains(plan: Plan): string[] {
  return resolvableNames(plan)
    .flatMap((entry) => (entry.startsWith('.') ? [`${entry.slice(1)}.`, `*${entry}.`] : [`${entry}.`]))
    .filter((entry) => entry.length <= LONGEST_ENTRY);
}

/** Windows's activation and every stock image's time server are link-local addresses, and need no name. */
export function resolvableNames(plan: Plan): string[] {
  const names = [
    `.${plan.dnsZone}`,
    ...awsNames(plan),
    ...STOCK_PACKAGE_SERVERS,
    ...(plan.dnsFirewall?.allow ?? []),
    ...(plan.proxy?.allow ?? []),
    ...Object.values(plan.tenants).flatMap(({ allow }) => allow),
    ...serverNames(plan),
    ...registryNames(plan),
    ...clusterNames(plan),
  ];
  return withoutCovered(names).sort();
}

/** The company's domains, and each server or existing host that the file names. */
function serverNames(plan: Plan): string[] {
  const { company, registry, kerberos } = plan;
  const servers = [
    ...runnerEndpoints(plan),
    ...serversOf(plan).flatMap(({ model, part }) => model.links(part, []).map(({ server }) => server)),
    ...[registry?.server, kerberos?.kdc],
  ];
  const joined = Object.values(plan.tenants).flatMap(({ domainJoin }) => domainJoin?.domain ?? []);
  return [
    ...[...(company?.dns.domains ?? []), ...joined].map((domain) => `.${domain}`),
    ...Object.keys(company?.servers ?? {}),
    ...servers.flatMap((server) => server?.host ?? []),
    ...Object.values(plan.existing).map(({ address }) => address),
    ...plan.paths.flatMap(({ to }) => ('domain' in to && to.domain) || []),
  ].filter((name) => !isAddress(name));
}

/**
 * Service by service, since not all under amazonaws.com is known to end at AWS's own name servers. For the same reason
 * only the VPC's range has reverse names: the owner of any public address can run the name server for it.
 */
function awsNames({ region, cidr, endpoints, s3Buckets, entry }: Plan): string[] {
  const [first, second] = cidr.split('.');
  const services = Object.keys(endpoints).filter((id) => id !== 'proxy');
  return [
    OUTSIDE_SITE,
    region === 'us-east-1' ? '.ec2.internal' : `.${region}.compute.internal`,
    ...(isPrivate(cidr) ? [`.${second}.${first}.in-addr.arpa`] : []),
    ...[...services, ...(entry === 'ssm' ? ['ec2messages'] : [])].map(
      (id) => `${id}.${region}.amazonaws.com`,
    ),
    ...services.map((id) => `.${id}.${region}.vpce.amazonaws.com`),
    ...(s3Buckets.length > 0 ? s3Names(region) : []),
  ];
}

const isPrivate = (cidr: string): boolean => /^(10|192\.168|172\.(1[6-9]|2\d|3[01]))\./.test(cidr);

function s3Names(region: string): string[] {
  return ['.s3', `.s3.${region}`, `.s3-${region}`, `.s3.dualstack.${region}`].map(
    (name) => `${name}.amazonaws.com`,
  );
}

/** The proxy and the lab's registry pull these images themselves, with no allowlist to go by. */
function registryNames({ proxy, registry, region }: Plan): string[] {
  const images = [proxy?.container ?? [], registry && 'images' in registry ? registry.images : []].flat();
  return images.flatMap((image) => {
    const server = serverOf(image) ?? 'docker.io';
    if (isAddress(server)) return [];
    const [, bucketRegion = region] = /\.dkr\.ecr\.([a-z0-9-]+)\.amazonaws\.com$/.exec(server) ?? [];
    return [
      `.${server}`,
      // Many keep their layers in S3.
      ...[bucketRegion, 'us-east-1'].flatMap(s3Names),
      ...REGISTRY_HELPERS.flatMap(([pattern, helpers]) => (pattern.test(server) ? helpers : [])),
    ];
  });
}

function serverOf(repository: string): string | undefined {
  return /^([a-z0-9-]+(?:\.[a-z0-9-]+)+)(?::\d+)?(?:\/|$)/.exec(repository)?.[1];
}

/** The installer and the cluster look up their own load balancers. */
function clusterNames({ openshift, region }: Plan): string[] {
  if (!openshift) return [];
  return [
    // Not the whole domain: until the installer has made its private zone, public name servers answer for it.
    ...['api', 'api-int', '.apps'].map((name) => `${name}.${openshift.name}.${openshift.baseDomain}`),
    `.elb.${region}.amazonaws.com`,
    `.${region}.elb.amazonaws.com`,
    ...openshift.allow,
    ...Object.values(openshift.mirrors)
      .flatMap((copy) => serverOf(copy) ?? [])
      .filter((server) => !isAddress(server)),
  ];
}
