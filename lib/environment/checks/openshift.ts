import { contains, overlap } from '../../base/ip-ranges';
import { prefixOf } from '../../model/plan/addresses';
import { dnsZoneOf } from '../../model/plan/names';
import { namesServer } from '../../model/settings/schema/openshift';
import type { Problem } from '../problems';
import { atEach } from './at-each';
import type { UnderCheck } from './types';

/** OVN-Kubernetes keeps these for itself. */
const OVN_RANGES = ['100.64.0.0/16', '100.88.0.0/16'];

export function* checkOpenShift({ file, isIntact }: UnderCheck): Iterable<Problem> {
  const { openshift, egress, proxy, cidr, company } = file;
  if (!openshift || !isIntact('openshift') || !isIntact('company') || !isIntact('cidr')) return;
  if (egress === 'ipv6' || proxy.exit === 'ipv6') {
    yield {
      path: egress === 'ipv6' ? ['egress'] : ['proxy', 'exit'],
      message: "OpenShift calls AWS's APIs by names that have no IPv6 address.",
      mend: 'Remove this key, or the openshift section.',
    };
  }
  for (const [source, mirror] of Object.entries(egress === 'disconnected' ? {} : openshift.mirrors)) {
    if (namesServer(mirror)) continue;
    yield {
      path: ['openshift', 'mirrors', source],
      message: 'This names no server, and the lab has no registry.',
      mend: `Start it with its server, as in mirror.example.com/${mirror}.`,
    };
  }
  const isAstray = (range: string): boolean =>
    !company?.ranges.some((routed) => contains(routed, range)) || contains(cidr, range);
  yield* atEach(['openshift', 'companyRanges'], openshift.companyRanges, isAstray, {
    message: company ? 'This is not a part of the company network.' : 'The lab has no company network.',
    mend: company
      ? 'Give a range in company.ranges that is outside the lab.'
      : 'Add a company section, or remove this key.',
  });
  const servers = Object.values(company?.servers ?? {}).flat();
  for (const key of ['clusterNetwork', 'serviceNetwork'] as const) {
    const others = [
      cidr,
      ...OVN_RANGES,
      ...servers,
      ...(key === 'serviceNetwork' ? [openshift.clusterNetwork] : []),
    ];
    const taken = others.find((other) => overlap(openshift[key], other));
    if (!taken) continue;
    yield {
      path: ['openshift', key],
      message: `${openshift[key]} overlaps ${taken}, which the cluster needs.`,
      mend: `Give ${key} a range that nothing else uses.`,
    };
  }
}

export function* checkClusterRoom({ environment, isIntact }: UnderCheck): Iterable<Problem> {
  if (!environment.openshift || !isIntact('openshift') || !isIntact('domain')) return;
  const { name, baseDomain, clusterNetwork, workers } = environment.openshift;
  if (`${name}.${baseDomain}` === dnsZoneOf(environment)) {
    yield {
      path: ['openshift', 'baseDomain'],
      message: `The cluster's private zone would be the lab's own, ${dnsZoneOf(environment)}.`,
      mend: 'Give the cluster another name or baseDomain.',
    };
  }
  const prefix = 23 - Math.ceil(Math.log2(workers + 3));
  if (prefixOf(clusterNetwork) <= prefix) return;
  yield {
    path: ['openshift', 'clusterNetwork'],
    message: `Each of the cluster's ${workers + 3} machines takes a /23 of this.`,
    mend: `Make it a /${prefix} or larger.`,
  };
}
