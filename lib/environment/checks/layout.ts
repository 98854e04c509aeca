/** Refuses what cannot work with the lab's `entry` or `egress`. */
import { isIpv6Range } from '../../base/ip-ranges';
import { when } from '../../base/records';
import { isEnrolled, SERVER_NAMES } from '../../model/enrolment';
import { companyRanges, hasProxy } from '../../model/plan/layout';
import { dnsZoneOf, hostIdOf } from '../../model/plan/names';
import { endpointsPart } from '../../model/plan/network';
import { serviceHost } from '../../model/plan/partition';
import { endpointOf } from '../../model/plan/services';
import { namedHosts } from '../../model/settings/schema/enrolment';
import { presetOf } from '../../model/settings/schema/machine';
import { factsOf } from '../../model/settings/systems';
import type { NodeSettings } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import { atEach } from './at-each';
import type { UnderCheck } from './types';

export function checkLayout(lab: UnderCheck): Problem[] {
  if (!lab.isIntact('entry') || !lab.isIntact('egress')) return [];
  const checks = [
    checkCallers,
    checkChains,
    checkPrivateLink,
    checkProxyKeys,
    checkTakenNames,
    checkServers,
    checkDisconnected,
  ];
  return checks.flatMap((check) => [...check(lab)]);
}

function* checkCallers({
  file: { entry, egress, allowFrom, admitRunner, cluster },
  isIntact,
}: UnderCheck): Iterable<Problem> {
  if (entry === 'ssm') {
    if (!cluster) return;
    yield {
      path: ['cluster'],
      message: 'Job pods cannot use ssm entry: they dial the first hop, and have no AWS credentials.',
      mend: 'Use entry ipv4 or ipv6, or take out the cluster section.',
    };
    return;
  }
  // checkPrivateLink asks for another entry, which needs no addresses.
  if (egress === 'privatelink') return;
  const fits = (range: string): boolean => isIpv6Range(range) === (entry === 'ipv6');
  const [family, example] = entry === 'ipv6' ? ['IPv6', '2001:db8::/64'] : ['IPv4', '198.51.100.7'];
  if (isIntact('allowFrom') && !allowFrom.some(fits) && !admitRunner) {
    yield {
      path: ['allowFrom'],
      message:
        allowFrom.length > 0
          ? `With entry ${entry}, callers come from ${family} addresses, and this has none.`
          : 'Nobody could reach the lab.',
      mend: `List the addresses that you connect from, such as "allowFrom: [${example}]".`,
    };
  }
  if (cluster?.egressFrom.length && !cluster.egressFrom.some(fits)) {
    yield {
      path: ['cluster', 'egressFrom'],
      message: `With entry ${entry}, job pods come from ${family} addresses, and this has none.`,
      mend: `List the cluster's ${family} addresses, or use the other entry.`,
    };
  }
}

function* checkChains({ environment: { entry, tenants } }: UnderCheck): Iterable<Problem> {
  for (const [name, { hopsBefore, jumphosts }] of Object.entries(tenants)) {
    if (entry === 'ipv4' || hopsBefore.length === 0 || jumphosts.length === 0) continue;
    yield {
      path: ['tenants', name, 'jumphosts', hopsBefore.length - 1],
      message: `An existing hop dials the lab's first at its public IPv4 address, and with entry ${entry} there is none.`,
      mend: 'Use entry ipv4, or start the chain with a hop that hoplab builds.',
    };
  }
}

function* checkPrivateLink({ file: { egress, entry, proxy } }: UnderCheck): Iterable<Problem> {
  if (egress !== 'privatelink') return;
  if (entry !== 'ssm') {
    yield {
      path: ['entry'],
      message: `With egress privatelink the lab's VPC has no internet gateway, so nobody can enter by ${entry}.`,
      mend: 'Write "entry: ssm".',
    };
  }
  if (proxy.auth === false) {
    yield {
      path: ['proxy', 'auth'],
      message: 'Behind a load balancer, squid can tell tenants apart only by their passwords.',
      mend: 'Remove this key.',
    };
  }
  if (proxy.exit === 'ipv6') {
    yield {
      path: ['proxy', 'exit'],
      message: 'In its own VPC, the proxy needs IPv4 to reach Session Manager.',
      mend: 'Remove this key, or use egress proxy.',
    };
  }
}

/** An allowlist that nothing enforces would only mislead. */
function* checkProxyKeys({ file }: UnderCheck): Iterable<Problem> {
  const { egress, proxy, tenants, openshift } = file;
  if (hasProxy(file)) return;
  const singleKeys = ['auth', 'container', 'image', 'size', 'diskGb'] as const;
  const given: KeyPath[] = [
    ...(['allow', 'presets'] as const).flatMap((key) => when(proxy[key].length, ['proxy', key])),
    ...singleKeys.flatMap((key) => when(proxy[key], ['proxy', key])),
    ...when(proxy.exit === 'ipv6', ['proxy', 'exit']),
    ...when(openshift?.allow.length, ['openshift', 'allow']),
    ...Object.entries(tenants).flatMap(([name, { allow }]) => when(allow.length, ['tenants', name, 'allow'])),
    ...(['cluster', ...SERVER_NAMES] as const).flatMap((key) => when(file[key]?.viaProxy, [key, 'viaProxy'])),
  ];
  for (const path of given) {
    yield {
      path,
      message: `With egress ${egress} there is no proxy, and hosts reach ${egress === 'ipv6' ? 'any site that has IPv6' : 'no site'}.`,
      mend: `Remove this key, or use egress proxy${egress === 'ipv6' ? ' with "exit: ipv6" under proxy' : ''}.`,
    };
  }
}

/** An endpoint's private DNS holds for the whole VPC. */
function* checkTakenNames({ file: { proxy, tenants, region }, environment }: UnderCheck): Iterable<Problem> {
  const taken = (endpointsPart(environment).endpoints ?? []).map(({ id }) => serviceHost(id, region));
  const lists = [
    { path: ['proxy', 'allow'], allow: proxy.allow },
    ...Object.entries(tenants).map(([name, { allow }]) => ({ path: ['tenants', name, 'allow'], allow })),
  ];
  for (const { path, allow } of lists) {
    yield* atEach(path, allow, (name) => taken.includes(name), {
      message: 'In this lab, that name leads to a VPC endpoint which admits no tenant.',
      mend: "Remove it, or call another region's endpoint.",
    });
  }
}

function* checkServers({ file, environment }: UnderCheck): Iterable<Problem> {
  const { egress, entry, cluster, octopus } = environment;
  const isInCompany = (host: string): boolean => companyRanges(environment, host).length > 0;
  const isOutside = (host: string): boolean => !isInCompany(host) && !hostIdOf(host, dnsZoneOf(environment));
  const octopusHost = octopus && endpointOf(octopus.url).host;
  const isCalledIn: [KeyPath, unknown][] = [
    [['cluster', 'viaProxy'], cluster?.viaProxy && hasProxy(file) && entry !== 'ssm'],
    [['octopus', 'connectsFrom'], octopusHost && isOutside(octopusHost) && octopus.connectsFrom.length],
  ];
  for (const [path] of isCalledIn.filter(([, value]) => value && (egress !== 'proxy' || entry !== 'ipv4'))) {
    yield {
      path,
      message: 'This calls in to squid at its public IPv4 address, which takes egress proxy and entry ipv4.',
      mend:
        path[0] === 'cluster'
          ? 'Reach the API by hoplab tunnel, and remove this key.'
          : 'Use polling Tentacles, and remove this key.',
    };
  }
  for (const { name, key, host, viaProxy, isRunnerOnly } of namedHosts(file)) {
    if (!host || isRunnerOnly) continue;
    if (egress === 'disconnected' && isOutside(host)) {
      yield {
        path: [name, key],
        message: `A disconnected lab's nodes have no way to ${host}.`,
        mend: 'Give its address under company.servers, or run it on a node of the lab.',
      };
    } else if (egress === 'privatelink' && viaProxy && isInCompany(host)) {
      yield {
        path: [name, 'viaProxy'],
        message: 'With egress privatelink the proxy is in a VPC of its own, with no route to the company.',
        mend: 'Deploy from inside the company network, and remove this key.',
      };
    }
  }
}

function* checkDisconnected({ environment: { egress, mirror, tenants } }: UnderCheck): Iterable<Problem> {
  if (egress !== 'disconnected') return;
  const message = 'A disconnected lab downloads nothing.';
  const mend = 'Use an image that has them, and remove this key.';
  if (mirror?.packages.length) yield { path: ['mirror', 'packages'], message, mend };
  for (const [tenant, { nodes }] of Object.entries(tenants)) {
    for (const [name, node] of Object.entries(nodes)) {
      const path = ['tenants', tenant, 'nodes', name];
      if (node.packages.length > 0) yield { path: [...path, 'packages'], message, mend };
      if (!needsAgentDownload(node)) continue;
      yield {
        path,
        message: `${message} This node would have to download an agent.`,
        mend: `Give a Linux node an image that has the agent, or say ${SERVER_NAMES.map((key) => `"${key}: false"`).join(' and ')}.`,
      };
    }
  }
}

function needsAgentDownload(node: NodeSettings): boolean {
  const mayBeInImage = factsOf(node).agentsFrom !== 'msi' && presetOf(node.machine.image) === undefined;
  return isEnrolled(node) && !mayBeInImage;
}
