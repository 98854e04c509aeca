/** What a host can and cannot reach in a lab with no proxy, and in the company network. Tried from that host. */
import { isIPv4 } from 'node:net';
import { once, uniq } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { contains } from '../../base/ip-ranges';
import type { Destination, SshConnection } from '../../clients/ssh/connection';
import { systemOf } from '../../hosts/systems';
import { deployCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed, skipped, type Verdict } from '../../lab/findings';
import { OUTSIDE_SITE } from '../../model/plan/dns-names';
import { layoutOf } from '../../model/plan/layout';
import { pathsFrom } from '../../model/plan/paths';
import { DNS_PORT, HTTP_PORT, HTTPS_PORT, SSH_PORT } from '../../model/plan/ports';
import type { Host, Plan } from '../../model/plan/types';
import { expectClosed } from './closed-paths';
import { lookUp } from './look-up';

const COMMON_PORTS = [SSH_PORT, DNS_PORT, HTTP_PORT, HTTPS_PORT];

/** The site that is tried is the image's own package server, or behind a DNS firewall one that is sure to resolve. */
export function directChecks(plan: Plan, host: Host, source: SshConnection): Checks {
  const { hasGetent, packages } = systemOf(host);
  if (!hasGetent || !packages) return {};
  const serversOfImage = once(() => packages.servers(source));
  const withSite = (check: (site: string) => Promise<Verdict>) => async (): Promise<Verdict> => {
    const [site] = plan.dnsFirewall ? [OUTSIDE_SITE] : await serversOfImage();
    return site === undefined ? skipped('its image names no package server to try') : check(site);
  };
  const closed = withSite(async (site) => {
    const address = await lookUp(source, site, 'ipv4');
    if (address === undefined) return skipped(`${site} has no IPv4 address to try`);
    return expectClosed(
      plan,
      source,
      [HTTP_PORT, HTTPS_PORT].map((port) => ({ name: site, address, port })),
    );
  });
  return layoutOf(plan).leavesByIpv6
    ? { 'site over IPv6': withSite((site) => reachesByIpv6(plan, source, site)), 'no IPv4 internet': closed }
    : { 'no outside site': closed };
}

async function reachesByIpv6(plan: Plan, source: SshConnection, site: string): Promise<Verdict> {
  const address = await lookUp(source, site, 'ipv6');
  if (address === undefined)
    return failed(`${site} has no IPv6 address`, 'use an image whose package server has one');
  try {
    (await source.forward({ name: site, address, port: HTTP_PORT })).destroy();
    return passed(site);
  } catch (error) {
    return failed(messageOf(error), `${deployCommand(plan)} restores the route and the rules`);
  }
}

/** On each address that the file names in the company network, the common ports and its servers' that are not this host's to call. */
export function companyChecks(plan: Plan, host: Host, source: SshConnection): Checks {
  const { company } = plan;
  if (!company) return {};
  const ranges = Object.values(company.servers).flat();
  const addresses = uniq([...ranges.map((range) => range.replace('/32', '')), ...company.dns.servers]).filter(
    (address) => isIPv4(address),
  );
  const serverPorts = plan.paths.flatMap(({ to, port }) =>
    'cidr' in to && ranges.includes(to.cidr) ? [port] : [],
  );
  const isPermitted = ({ address, port }: Destination): boolean =>
    pathsFrom(plan, host.group).some(
      (path) =>
        'cidr' in path.to &&
        contains(path.to.cidr, `${address}/32`) &&
        port >= path.port &&
        port <= (path.lastPort ?? path.port),
    );
  const targets = addresses
    .flatMap((address) =>
      uniq([...COMMON_PORTS, ...serverPorts]).map((port) => ({ name: address, address, port })),
    )
    .filter((target) => !isPermitted(target));
  return targets.length > 0
    ? { 'nothing else in the company': () => expectClosed(plan, source, targets) }
    : {};
}
