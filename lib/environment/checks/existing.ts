/** Checks that existing hosts are described in full, and that each can be reached from the hop before it. */
import { isIPv4 } from 'node:net';
import { isEqual } from 'es-toolkit';
import { isAddress, isIpv6Range, overlap } from '../../base/ip-ranges';
import { dnsZoneOf } from '../../model/plan/names';
import { WINRM_HTTPS_PORT } from '../../model/plan/ports';
import {
  existingHopKeys,
  type HopSection,
  isPrivate,
  toExistingHop,
} from '../../model/settings/schema/existing';
import { machineKeys } from '../../model/settings/schema/machine';
import {
  BUILT_KEYS,
  existingNodeKeys,
  nodeSection,
  type NodeSection,
} from '../../model/settings/schema/node';
import { hopsOf, type TenantSection } from '../../model/settings/schema/tenant';
import { DEFAULT_OS, factsOf, usesWinRm } from '../../model/settings/systems';
import type { Environment } from '../../model/settings/types';
import type { IsIntact } from '../check-shape';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

type Entry = Partial<HopSection & NodeSection>;

const ONLY_EXISTING = Object.keys({ ...existingHopKeys, ...existingNodeKeys }) as (keyof Entry)[];
const ONLY_BUILT = [...Object.keys(machineKeys), ...BUILT_KEYS, 'count'] as (keyof Entry)[];
const DEFAULTS: Entry = nodeSection.parse({}, { jitless: true });
const ONLY_SSH = ['hostKey', 'key', 'passphrase'] as const;
const ONLY_WINDOWS = ['winrmPort', 'ca', 'kerberosName'] as const;

export function* checkExisting({ file, environment, isIntact }: UnderCheck): Iterable<Problem> {
  for (const [name, tenant] of Object.entries(file.tenants)) {
    const path = ['tenants', name];
    const hops = hopsOf(tenant);
    const entries = [
      ...hops.map((hop, index): [Entry, KeyPath] => [hop, [...path, 'jumphosts', index]]),
      ...Object.entries(tenant.nodes).map(([key, node]): [Entry, KeyPath] => [node, [...path, 'nodes', key]]),
    ];
    // With a faulty value gone, an entry may only seem to be of the other kind, and a list has shifted.
    if (!isIntact(...path, 'jumphosts')) continue;
    for (const [entry, at] of entries) if (isIntact(...at)) yield* checkKeys(entry, at);
    yield* checkChain(environment, hops, [...path, 'jumphosts']);
    if (isIntact(...path, 'nodes')) yield* checkBehindChain(environment, tenant, path, isIntact);
  }
}

function* checkKeys(entry: Entry, path: KeyPath): Iterable<Problem> {
  const refuse = (keys: readonly (keyof Entry)[], message: string, mend: string): Problem[] =>
    keys
      // A default asks for nothing, and neither does an empty list or `false`.
      .filter((key) => ![undefined, DEFAULTS[key], [], false].some((idle) => isEqual(entry[key], idle)))
      .map((key) => ({ path: [...path, key], message, mend }));
  const lacks = (key: string, mend: string): Problem => ({
    path,
    message: `An existing host needs its ${key}.`,
    mend,
  });
  const isHop = !entry.os;
  const byWinRm = usesWinRm({ os: entry.os ?? DEFAULT_OS });

  if (!isHop && !byWinRm)
    yield* refuse(ONLY_WINDOWS, 'This is for Windows nodes.', 'Add "os: windows", or remove it.');
  if (!entry.address) {
    yield* refuse(ONLY_EXISTING, 'This is for an existing host.', 'Add its address, or remove this key.');
    return;
  }
  yield* refuse(
    ONLY_BUILT,
    'A host with an address exists already, and hoplab never changes it.',
    'Remove this key.',
  );
  if (byWinRm) {
    const message = 'An existing Windows node is reached by WinRM alone.';
    yield* refuse(ONLY_SSH, message, 'Remove this key.');
    yield* refuse(['sshPort'], message, 'Write winrmPort.');
    if (entry.winrmPort !== WINRM_HTTPS_PORT)
      yield* refuse(
        ['ca'],
        'Only WinRM over HTTPS has a certificate.',
        `Add "winrmPort: ${WINRM_HTTPS_PORT}", or remove this key.`,
      );
    return;
  }
  if (isHop && !entry.user) yield lacks('user', 'Add a line such as "user: jump".');
  if (!entry.hostKey?.length)
    yield lacks('hostKey', 'Add the line in its /etc/ssh/ssh_host_ed25519_key.pub as hostKey.');
  if (!entry.key) yield* refuse(['passphrase'], 'There is no key to unlock.', 'Add "key: <file>".');
}

function* checkChain(lab: Environment, hops: readonly HopSection[], path: KeyPath): Iterable<Problem> {
  const { cluster, cidr, mirror } = lab;
  for (const [index, hop] of hops.entries()) {
    const [at, next] = [[...path, index], hops[index + 1]];
    const builtBefore = hops.slice(0, index).filter(({ address }) => !address).length;
    if (!hop.address) continue;
    if (cluster && !hop.key) {
      yield {
        path: at,
        message: 'Job pods have no ssh-agent.',
        mend: 'Add "key: <file>", or take out the cluster section.',
      };
    }
    // With no built hop, the mirror calls this one itself.
    if (index === 0 && mirror && hops.every(({ address }) => address))
      yield* checkRoute(lab, hop.address, 1, [...at, 'address']);
    if (index > 0 && !hops[index - 1]?.address)
      yield* checkRoute(lab, hop.address, builtBefore, [...at, 'address']);
    if (!next || next.address) continue;
    const { connectsFrom } = toExistingHop(hop);
    if (builtBefore > 0) {
      yield {
        path: at,
        message: "An existing hop has no way to the lab's private hops.",
        mend: "Put the lab's own hops next to each other.",
      };
    } else if (connectsFrom.length === 0) {
      yield {
        path: at,
        message: "The lab's public hop has to admit this one.",
        mend: 'Add connectsFrom, with the public address that its traffic leaves from.',
      };
    } else if (connectsFrom.some((range) => overlap(range, cidr))) {
      yield {
        path: [...at, 'connectsFrom'],
        message: `This overlaps the lab's own range ${cidr}.`,
        mend: 'Give its public address.',
      };
    }
  }
}

function* checkBehindChain(
  lab: Environment,
  tenant: TenantSection,
  path: KeyPath,
  isIntact: IsIntact,
): Iterable<Problem> {
  const { kerberos } = lab;
  const hops = hopsOf(tenant);
  const built = hops.filter(({ address }) => !address).length;
  const endsOutside = Boolean(hops.at(-1)?.address);
  for (const [name, node] of Object.entries(tenant.nodes)) {
    const at = [...path, 'nodes', name];
    if (node.address && !endsOutside) yield* checkRoute(lab, node.address, built, [...at, 'address']);
    if (!node.address && endsOutside) {
      yield {
        path: at,
        message:
          "This node would be private to the lab, where the chain's last hop, an existing one, has no way in.",
        mend: 'End jumphosts with {}, a hop that hoplab builds, or give the node the address of an existing host.',
      };
    }
  }
  const needsKdc = Object.values(tenant.nodes).some(
    (node) => factsOf(node).joinsDomain && (node.address ?? tenant.domainJoin),
  );
  if (kerberos && needsKdc && !endsOutside && isIntact('kerberos'))
    yield* checkRoute(lab, kerberos.kdc.host, built, ['kerberos', 'kdc']);
}

/** From the last of `built` hops. Only the first can have a route to the internet; the user may route private ranges. */
function* checkRoute(lab: Environment, address: string, built: number, path: KeyPath): Iterable<Problem> {
  const { cidr, entry, company } = lab;
  const zone = dnsZoneOf(lab);
  const isInCompany =
    company &&
    (isIPv4(address)
      ? company.ranges.some((range) => overlap(range, `${address}/32`))
      : Object.hasOwn(company.servers, address));
  if (isIpv6Range(address)) {
    yield {
      path,
      message: "The lab's hosts call existing ones over IPv4 only.",
      mend: 'Give an IPv4 address or a name.',
    };
  } else if (isIPv4(address) ? overlap(`${address}/32`, cidr) : address.endsWith(`.${zone}`)) {
    yield {
      path,
      message: `From the lab's hop, this leads into the lab itself (${cidr}, ${zone}).`,
      mend: 'Give the lab another cidr or domain, or reach this host through an existing hop.',
    };
  } else if (company && !isAddress(address) && !isInCompany) {
    yield {
      path,
      message: 'For a name, the port would be opened to every address, and so to the whole company network.',
      mend: 'Give its address, or add the name to company.servers.',
    };
  } else if ((built > 1 || entry !== 'ipv4') && !isPrivate(address) && !isInCompany) {
    yield {
      path,
      message: `The host before this is private, and has no route to ${isIPv4(address) ? 'a public address' : 'the internet'}.`,
      mend: "Give the tenant one hop of hoplab's, which with entry ipv4 is public, or reach this host by the company section.",
    };
  }
}
