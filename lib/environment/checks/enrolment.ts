/** Checks across the servers' sections and the nodes that they enrol. */
import { overlap } from '../../base/ip-ranges';
import { closest } from '../../base/suggest';
import { covers } from '../../model/plan/domains';
import { companyRanges } from '../../model/plan/layout';
import { dnsZoneOf, nodeId, qualifiedName } from '../../model/plan/names';
import { namedHosts } from '../../model/settings/schema/enrolment';
import { hostOf } from '../../model/settings/schema/octopus';
import type { NodeSettings } from '../../model/settings/types';
import type { Problem } from '../problems';
import { atEach } from './at-each';
import type { UnderCheck } from './types';

interface Enrolled extends UnderCheck {
  readonly zone: string;
  readonly nodes: readonly (NodeSettings & { id: string; fqdn: string; path: readonly string[] })[];
}

export function checkEnrolment({ file, environment, isIntact }: UnderCheck): Problem[] {
  const zone = dnsZoneOf(environment);
  const nodes = Object.entries(environment.tenants).flatMap(([tenant, { nodes }]) =>
    Object.entries(nodes).map(([name, node]) => {
      const id = nodeId(tenant, name);
      return { ...node, id, fqdn: qualifiedName(id, zone), path: ['tenants', tenant, 'nodes', name] };
    }),
  );
  const checks = [checkServers, checkConnectsFrom, checkListening, checkRegistration, checkInstalledByPuppet];
  return checks.flatMap((check) => [...check({ file, environment, zone, nodes, isIntact })]);
}

function* checkServers({ file, zone, nodes, isIntact }: Enrolled): Iterable<Problem> {
  if (!isIntact('domain')) return;
  const names = nodes.map(({ fqdn }) => fqdn);
  for (const { name: section, key, host, viaProxy } of namedHosts(file)) {
    if (!host || !covers(`.${zone}`, host) || !isIntact(section, key)) continue;
    if (!names.includes(host)) {
      const match = closestNode(host, names, zone);
      yield {
        path: [section, key],
        message: `Names under ${zone} are this lab's, and no node has this one.`,
        mend: match ? `Did you mean "${match}"?` : `Name a node as <node>.<tenant>.${zone}.`,
      };
    } else if (viaProxy) {
      yield {
        path: [section, 'viaProxy'],
        message: `${host} is a node of this lab, which hoplab reaches through its tenant's chain.`,
        mend: 'Remove viaProxy.',
      };
    }
  }
}

/** The zone is left out of the comparison, as it would make all names look alike. */
function closestNode(host: string, names: readonly string[], zone: string): string | undefined {
  const local = (name: string): string => name.slice(0, -zone.length - 1);
  const match = closest(local(host), names.map(local));
  return match ? `${match}.${zone}` : names.find((name) => name.split('.')[0] === host.split('.')[0]);
}

function* checkConnectsFrom({ file: { octopus, cidr }, isIntact }: Enrolled): Iterable<Problem> {
  if (!octopus || !isIntact('cidr')) return;
  yield* atEach(['octopus', 'connectsFrom'], octopus.connectsFrom, (range) => overlap(range, cidr), {
    message: `This overlaps the lab's own range ${cidr}, so it would let tenants reach each other's Tentacles.`,
    mend: "Give the server's public address. A server that is a node of this lab needs no connectsFrom.",
  });
}

function* checkListening({
  file: { octopus },
  environment,
  zone,
  nodes,
  isIntact,
}: Enrolled): Iterable<Problem> {
  if (!octopus || octopus.connectsFrom.length > 0 || covers(`.${zone}`, hostOf(octopus.url))) return;
  if (companyRanges(environment, hostOf(octopus.url)).length > 0) return;
  if (!isIntact('domain') || !isIntact('octopus', 'url') || !isIntact('octopus', 'connectsFrom')) return;
  const fault = {
    message: 'The server has no path to a listening Tentacle: it is outside the lab, and nodes are private.',
    mend: "Use polling, or list the server's public addresses in octopus.connectsFrom to let it in through squid.",
  };
  const listening = nodes.filter(
    (node) => node.octopus?.mode === 'listening' && isIntact(...node.path, 'octopus'),
  );
  if (octopus.mode === 'polling') {
    for (const { path } of listening) yield { path: [...path, 'octopus', 'mode'], ...fault };
  } else if (listening.length > 0) {
    yield { path: ['octopus', 'mode'], ...fault };
  }
}

function* checkRegistration({ file: { octopus }, nodes, isIntact }: Enrolled): Iterable<Problem> {
  if (octopus?.installedBy !== 'hoplab' || !isIntact('octopus', 'installedBy')) return;
  for (const key of ['environments', 'roles'] as const) {
    if (!isIntact('octopus', key)) continue;
    const lacking = nodes.filter(
      (node) =>
        node.octopus && (node.octopus[key] ?? octopus[key]).length === 0 && isIntact(...node.path, 'octopus'),
    );
    const message = `Octopus needs at least one ${key.slice(0, -1)} for each machine`;
    if (octopus[key].length > 0) {
      for (const { path } of lacking) {
        yield {
          path: [...path, 'octopus', key],
          message: `${message}.`,
          mend: "List one, or remove the key to use the lab's.",
        };
      }
    } else if (lacking.length > 0) {
      yield {
        path: ['octopus', key],
        message: `${message}, and there is none for ${someOf(lacking.map(({ id }) => id))}.`,
        mend: `List ${key} here or under the node's own octopus key, or give the node "octopus: false".`,
      };
    }
  }
}

function someOf(ids: readonly string[]): string {
  return ids.length > 3 ? `${ids.slice(0, 3).join(', ')} and ${ids.length - 3} more` : ids.join(', ');
}

function* checkInstalledByPuppet({
  file: { octopus, puppet },
  nodes,
  isIntact,
}: Enrolled): Iterable<Problem> {
  if (octopus?.installedBy !== 'puppet') return;
  const stranded = nodes.filter((node) => node.octopus && !node.puppet && isIntact(...node.path, 'octopus'));
  if (puppet) {
    for (const { path } of stranded) {
      yield {
        path: [...path, 'puppet'],
        message: 'Puppet is to install the Tentacle, but this node is not enrolled in Puppet.',
        mend: 'Give the node "octopus: false", or set octopus.installedBy to hoplab.',
      };
    }
  } else if (stranded.length > 0 && isIntact('puppet')) {
    yield {
      path: ['octopus', 'installedBy'],
      message: 'Puppet is to install the Tentacles, but the lab has no puppet section.',
      mend: 'Add one, or write "installedBy: hoplab".',
    };
  }
}
