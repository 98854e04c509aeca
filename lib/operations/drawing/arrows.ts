/** Finds the boxes at the ends of the Plan's paths. It adds no path and drops none. */
import { memoize, uniq } from 'es-toolkit';
import { contains } from '../../base/ip-ranges';
import { groupBy } from '../../base/lists';
import { get } from '../../base/records';
import { hostIn, isExisting } from '../../model/plan/hosts';
import { INTERNET, layoutOf } from '../../model/plan/layout';
import { GROUPS, MIRROR } from '../../model/plan/names';
import { groupOf } from '../../model/plan/paths';
import type { Party, Path, Plan } from '../../model/plan/types';
import { factsOf } from '../../model/settings/systems';
import { boxIds } from './areas';
import { type Marks, worstOf } from './marks';
import type { Arrow, Drawing, Outsider } from './types';
import { arrowLabels } from './words';

const OUTSIDE = 'outside ';

export function arrowsOf(plan: Plan, marks: Marks): Pick<Drawing, 'arrows' | 'outside'> {
  const idOf = partyIds(plan);
  const existingAt = existingTargets(plan);
  const permitted = mergeArrows(
    plan.paths.flatMap((path) =>
      (existingAt(path) ?? [idOf(path.to)]).map((to) => ({
        from: idOf(path.from),
        to,
        paths: [path],
        status: marks.ofRule(path),
      })),
    ),
  );
  const outside = outsidersOf(permitted);
  const ids = new Map(outside.flatMap(({ id, names }) => names.map((name) => [OUTSIDE + name, id])));
  return { outside, arrows: mergeArrows([...permitted, ...linksOf(plan)], ids) };
}

/** One arrow for each pair of ends, once these have their new ids. */
export function mergeArrows(arrows: readonly Arrow[], ids?: ReadonlyMap<string, string>): Arrow[] {
  const moved = (id: string): string => ids?.get(id) ?? id;
  return [...groupBy(arrows, ({ from, to }) => `${moved(from)}\n${moved(to)}`).values()].map((same) => {
    const links = uniq(same.flatMap(({ link }) => link ?? []));
    const status = worstOf(same.map((arrow) => arrow.status));
    return {
      from: moved(same[0].from),
      to: moved(same[0].to),
      paths: same.flatMap(({ paths }) => paths),
      ...(links.length > 0 && { link: links.join(', ') }),
      ...(status && { status }),
    };
  });
}

function partyIds({ openshift, company, s3Buckets }: Plan): (party: Party) => string {
  const subnets = new Map(Object.entries(openshift?.subnets ?? {}).map(([id, cidr]) => [cidr, id]));
  const isInCompany = memoize((cidr: string) => company?.ranges.some((range) => contains(range, cidr)));
  const servers = groupBy(
    Object.entries(company?.servers ?? {}).flatMap(([name, ranges]) =>
      ranges.map((cidr) => ({ name, cidr })),
    ),
    ({ cidr }) => cidr,
  );
  return (party) => {
    if ('group' in party) return boxIds.group(party.group);
    if ('service' in party) return `${OUTSIDE}S3 (${s3Buckets.join(', ')})`;
    if (!('cidr' in party)) return OUTSIDE + party.domain;
    const { cidr } = party;
    const subnet = subnets.get(cidr);
    if (subnet !== undefined) return boxIds.subnet(subnet);
    const name =
      party.domain ??
      servers
        .get(cidr)
        ?.map((server) => server.name)
        .join(', ');
    const where = Object.values(INTERNET).includes(cidr) ? 'internet ' : isInCompany(cidr) ? 'company ' : '';
    return `${OUTSIDE}${where}${cidr}${name ? ` (${name})` : ''}`;
  };
}

/** A path knows an existing host only by its address, which may mean another host behind another hop. */
function existingTargets({ existing }: Plan): (path: Path) => string[] | undefined {
  // The one group that calls the start of a chain is the mirror's.
  const hosts = groupBy(
    Object.values(existing),
    ({ via, address, port }) => `${via ?? MIRROR} ${address} ${port}`,
  );
  return ({ from, to, port, purpose }) => {
    if (purpose !== 'ssh' && purpose !== 'winrm') return undefined;
    const address = 'domain' in to ? to.domain : 'cidr' in to ? to.cidr.split('/')[0] : undefined;
    return hosts.get(`${groupOf(from)} ${address} ${port}`)?.map(boxIds.host);
  };
}

/** Parties with the very same arrows, such as the ranges of `allowFrom`, are drawn as one. */
function outsidersOf(arrows: readonly Arrow[]): Outsider[] {
  const ends = arrows.flatMap((arrow) =>
    [
      { id: arrow.from, other: `to ${arrow.to}` },
      { id: arrow.to, other: `from ${arrow.from}` },
    ]
      .filter(({ id }) => id.startsWith(OUTSIDE))
      .map(({ id, other }) => ({ id, use: `${other} ${arrowLabels(arrow).join()}` })),
  );
  const alike = groupBy(
    groupBy(ends, ({ id }) => id),
    ([, own]) => own.map(({ use }) => use).join('\n'),
  );
  return [...alike.values()].map((same) => ({
    id: same[0][0],
    names: same.map(([id]) => id.slice(OUTSIDE.length)),
  }));
}

/** The steps that no security group of the lab's governs. */
function linksOf(plan: Plan): Arrow[] {
  const fromExisting = Object.values(plan.tenants).flatMap(({ chain, existingNodes }) =>
    [...chain, ...existingNodes].flatMap((id, index): Arrow[] => {
      const before = chain[Math.min(index, chain.length) - 1];
      if (before === undefined || !Object.hasOwn(plan.existing, before)) return [];
      const host = hostIn(plan, id);
      const link = isExisting(host) ? `${factsOf(host).connection} ${host.port}` : `ssh ${host.sshPort}`;
      return [{ from: boxIds.host(get(plan.existing, before)), to: boxIds.host(host), paths: [], link }];
    }),
  );
  const privateLink = {
    from: boxIds.group(GROUPS.proxyEndpoint),
    to: boxIds.group(GROUPS.balancer),
    paths: [],
    link: 'PrivateLink',
  };
  return [...fromExisting, ...(layoutOf(plan).hasBalancer ? [privateLink] : [])];
}
