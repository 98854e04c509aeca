/** Checks across the lab's own keys and its tenants'. */
import { isEverywhere, overlap } from '../../base/ip-ranges';
import { when } from '../../base/records';
import { HTTPS_PORT, SSH_PORT } from '../../model/plan/ports';
import { freeSlots, slotMend } from '../../model/settings/schema/tenant';
import type { Problem } from '../problems';
import type { SettingsCheck, UnderCheck } from './types';

export const MAX_TAGS = 40;

export const CROSS_CHECKS: readonly SettingsCheck[] = [
  checkZones,
  checkDomain,
  checkDnsFirewall,
  checkAllowFrom,
  checkTagCount,
  checkConnectPorts,
  checkSlots,
  checkInternalPorts,
];

function* checkZones({ file: { zones, region }, isIntact }: UnderCheck): Iterable<Problem> {
  if (typeof zones === 'number') return;
  for (const [index, zone] of zones.entries()) {
    const path = ['zones', index];
    if (zones.indexOf(zone) < index) {
      yield { path, message: 'This zone is listed twice.', mend: 'Remove it, or name another.' };
    } else if (isIntact('region') && zone.slice(0, -1) !== region) {
      yield {
        path,
        message: `This zone is not in ${region}.`,
        mend: `Did you mean "${region}${zone.at(-1)}"?`,
      };
    }
  }
}

function* checkAllowFrom({ file: { allowFrom, cidr }, isIntact }: UnderCheck): Iterable<Problem> {
  for (const [index, range] of allowFrom.entries()) {
    const path = ['allowFrom', index];
    const earlier = allowFrom.slice(0, index).find((other) => overlap(range, other));
    if (earlier) {
      yield { path, message: `This overlaps ${earlier}, listed before it.`, mend: 'Keep one of the two.' };
    } else if (isIntact('cidr') && !isEverywhere(range) && overlap(range, cidr)) {
      yield {
        path,
        message: `This overlaps the lab's own range ${cidr}, so it would let tenants reach each other.`,
        mend: 'Give the public address that you connect from, or move cidr.',
      };
    }
  }
}

function checkTagCount({ file: { tags, tenants } }: UnderCheck): Problem[] {
  const tooMany = (path: string[], all: object, whose = ''): Problem[] => {
    const count = Object.keys(all).length;
    return when(count > MAX_TAGS, {
      path,
      message: `There are ${count} tags${whose}, and room for ${MAX_TAGS} beside hoplab's own.`,
      mend: `Remove ${count - MAX_TAGS}.`,
    });
  };
  const ofLab = tooMany(['tags'], tags);
  if (ofLab.length > 0) return ofLab;
  return Object.entries(tenants).flatMap(([tenant, { nodes }]) =>
    Object.entries(nodes).flatMap(([name, node]) =>
      tooMany(['tenants', tenant, 'nodes', name, 'tags'], { ...tags, ...node.tags }, " with the lab's"),
    ),
  );
}

function* checkConnectPorts({ file: { proxy }, isIntact }: UnderCheck): Iterable<Problem> {
  if (!isIntact('proxy', 'connectPorts') || proxy.connectPorts.includes(HTTPS_PORT)) return;
  yield {
    path: ['proxy', 'connectPorts'],
    message: 'Without HTTPS, hosts cannot install packages.',
    mend: `Add ${HTTPS_PORT}.`,
  };
}

function* checkDomain({ file: { domain } }: UnderCheck): Iterable<Problem> {
  if (!/(^|\.)local$/.test(domain)) return;
  yield {
    path: ['domain'],
    message: 'Hosts look for names under .local by multicast, and would never ask the private zone.',
    mend: `Write "${domain.replace(/local$/, 'internal')}".`,
  };
}

function* checkDnsFirewall({ file: { dns, egress } }: UnderCheck): Iterable<Problem> {
  if (egress !== 'ipv6' || !(dns.firewall === true || dns.allow.length > 0)) return;
  yield {
    path: ['dns', dns.firewall ? 'firewall' : 'allow'],
    message: 'With egress: ipv6, hosts reach any site, so the lab has no DNS firewall.',
    mend: 'Remove it, or use egress: proxy.',
  };
}

function* checkSlots({ file: { tenants } }: UnderCheck): Iterable<Problem> {
  const free = freeSlots(Object.values(tenants).map(({ slot }) => slot));
  const owners = new Map<number, string>();
  for (const [name, { slot }] of Object.entries(tenants)) {
    const owner = owners.get(slot);
    if (owner === undefined) owners.set(slot, name);
    else
      yield {
        path: ['tenants', name, 'slot'],
        message: `Tenant ${owner} has this slot too.`,
        mend: slotMend(free.shift()),
      };
  }
}

function* checkInternalPorts({ file: { tenants } }: UnderCheck): Iterable<Problem> {
  for (const [name, { internalPorts, nodes }] of Object.entries(tenants)) {
    const nodeByPort = new Map(
      Object.entries(nodes)
        .map(([key, { sshPort }]) => [sshPort, key] as const)
        .reverse(),
    );
    for (const [index, port] of internalPorts.entries()) {
      const node = nodeByPort.get(port);
      if (node === undefined && port !== SSH_PORT) continue;
      yield {
        path: ['tenants', name, 'internalPorts', index],
        message: `This is the SSH port of ${node ?? 'the jumphosts'}, and SSH may come only through the chain.`,
        mend: 'Remove it from internalPorts.',
      };
    }
  }
}
