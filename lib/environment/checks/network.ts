/** Checks of the `company`, `registry` and `openshift` sections. */
import { contains, isEverywhere, overlap } from '../../base/ip-ranges';
import { covers } from '../../model/plan/domains';
import { companyRanges } from '../../model/plan/layout';
import { dnsZoneOf } from '../../model/plan/names';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import { atEach } from './at-each';
import { checkClusterRoom, checkOpenShift } from './openshift';
import type { SettingsCheck, UnderCheck } from './types';

export const NETWORK_CHECKS: readonly SettingsCheck[] = [
  checkCompany,
  checkCompanyClashes,
  checkRegistry,
  checkOpenShift,
  checkClusterRoom,
];

function* checkCompany({ file: { company, cidr }, isIntact }: UnderCheck): Iterable<Problem> {
  if (!company || !isIntact('company') || !isIntact('cidr')) return;
  const { transitGateway, peering, ranges, servers, dns } = company;
  if (!transitGateway === !peering) {
    yield {
      path: ['company'],
      message: 'A lab is joined in exactly one way.',
      mend: 'Give either transitGateway or peering.',
    };
  }
  for (const [index, range] of ranges.entries()) {
    // A wider range, such as 10.0.0.0/8, is fine: the VPC's own route is more specific.
    if (!contains(cidr, range) && !isEverywhere(range)) continue;
    yield {
      path: ['company', 'ranges', index],
      message: isEverywhere(range)
        ? 'This would give private subnets a default route.'
        : `This lies in the lab's own range ${cidr}.`,
      mend: "List the company's own ranges, and give the lab a cidr that it does not use.",
    };
  }
  const addresses: [KeyPath, string][] = [
    ...Object.entries(servers).flatMap(([name, at]) =>
      at.map((range, index): [KeyPath, string] => [['servers', name, index], range]),
    ),
    ...dns.servers.map((address, index): [KeyPath, string] => [['dns', 'servers', index], `${address}/32`]),
  ];
  for (const [path, range] of addresses) {
    if (ranges.some((routed) => contains(routed, range)) && !overlap(range, cidr)) continue;
    yield {
      path: ['company', ...path],
      message: overlap(range, cidr) ? `This overlaps the lab's own range ${cidr}.` : 'No route leads there.',
      mend: 'Give an address in company.ranges that is outside the lab.',
    };
  }
  if (dns.domains.length > 0 !== dns.servers.length > 0) {
    yield {
      path: ['company', 'dns'],
      message: 'Forwarding takes both domains and servers.',
      mend: 'Add the one that is missing.',
    };
  }
}

function* checkCompanyClashes({ file, environment, isIntact }: UnderCheck): Iterable<Problem> {
  const { company, allowFrom, entry } = file;
  if (!company || !isIntact('company') || !isIntact('allowFrom') || !isIntact('domain')) return;
  const zone = dnsZoneOf(environment);
  const isRouted = (range: string): boolean =>
    company.ranges.some((routed) => !isEverywhere(routed) && contains(routed, range));
  yield* atEach(['allowFrom'], allowFrom, (range) => entry === 'ipv4' && isRouted(range), {
    message:
      "You dial the lab's public addresses, and its answers to this range would go to the company instead.",
    mend: 'Give the public address that you connect from, and keep it out of company.ranges.',
  });
  yield* atEach(['company', 'dns', 'domains'], company.dns.domains, (domain) => covers(`.${zone}`, domain), {
    message: `Names under ${zone} are the lab's own.`,
    mend: 'Remove it, or give the lab another domain.',
  });
}

function* checkRegistry({
  file: { registry, egress },
  environment,
  isIntact,
}: UnderCheck): Iterable<Problem> {
  if (!registry || !isIntact('registry') || !isIntact('company') || !isIntact('egress')) return;
  if (egress !== 'disconnected') {
    yield {
      path: ['registry'],
      message: 'Only a disconnected lab has a mirror registry.',
      mend: 'Write "egress: disconnected", or remove this section.',
    };
    return;
  }
  const { server, user } = registry;
  const foreign = server
    ? (['images', 'pullSecret', 'size', 'image', 'diskGb'] as const)
    : (['user', 'ca'] as const);
  for (const key of foreign.filter((each) => [registry[each] ?? []].flat().length > 0)) {
    yield {
      path: ['registry', key],
      message: `This is for ${server ? "the lab's own registry" : 'a registry outside the lab'}.`,
      mend: `Remove it, or ${server ? 'remove' : 'add'} server.`,
    };
  }
  const firstByCopy = new Map<string, string>();
  for (const [index, image] of registry.images.entries()) {
    const copy = image.slice(image.indexOf('/'));
    const twin = firstByCopy.get(copy) ?? image;
    firstByCopy.set(copy, twin);
    if (twin === image) continue;
    yield {
      path: ['registry', 'images', index],
      message: `Its copy would have the same name as that of ${twin}.`,
      mend: 'Keep one of the two.',
    };
  }
  if (server && !user)
    yield { path: ['registry'], message: 'A registry outside the lab needs a login.', mend: 'Add user.' };
  if (server && companyRanges(environment, server.host).length === 0) {
    yield {
      path: ['registry', 'server'],
      message: 'A disconnected lab has no way there.',
      mend: `Join the company network, and give the address of ${server.host} under company.servers.`,
    };
  }
}
