import { omit, pick, uniq } from 'es-toolkit';
import type { z } from 'zod';
import { DEFAULT_OS, factsOf, OS_NAMES, usesWinRm } from '../systems';
import { tagKey, tagValue } from './aws';
import { disks } from './disks';
import { domainName } from './domains';
import {
  nodeEnrolmentKeys,
  type NodeEnrolments,
  type ServerName,
  type ServerSections,
  toEnrolments,
} from './enrolment';
import { existingKeys, type ExistingSettings, toExisting } from './existing';
import { byName, integer, list, matching, oneOf, port, section, set, text } from './fields';
import { freeText } from './free-text';
import { groupNames } from './host-names';
import { type HostDefaults, type Machine, machineKeys, toMachine } from './machine';
import { source } from './source';
import { nodeVariables, toJson } from './variables';

/** A tenant's subnet for nodes has no more addresses, even in the largest VPC. */
export const MAX_COUNT = 251;

const profileName = matching(
  /^[\w+=,.@-]{1,128}$/,
  'Not the name of an instance profile.',
  'Write the name alone, without its ARN or its path.',
);

// A trailing hyphen would tell apt to remove the package.
const packageName = matching(
  /^[A-Za-z0-9][\w.+-]*(?<!-)$/,
  'Not the name of a package.',
  'Give one name in each entry, with no options or version: [git, python3-venv].',
);

export const packageList = set(text(packageName))
  .prefault([])
  .describe('Packages to install through the proxy.');

/** Declare a new setting here. It reaches the node's Host in the Plan under its name, and an existing node refuses it. */
const builtKeys = {
  packages: packageList,
  bootCommands: list(text(freeText))
    .prefault([])
    .describe(
      'Shell commands, or PowerShell on Windows, that run once as root at first boot. They are user data: no secrets, no network.',
    ),
  tags: byName(tagKey, text(tagValue)).optional().describe("AWS tags for the node, on top of the lab's."),
  disks,
  instanceProfile: text(profileName).optional().describe('An existing IAM instance profile for the node.'),
  ...nodeEnrolmentKeys,
};

export const existingNodeKeys = {
  ...existingKeys,
  winrmPort: port
    .optional()
    .describe("An existing Windows node's WinRM port; 5985 if left out. 5986 means HTTPS."),
  ca: source.optional().describe("A private CA bundle for an existing Windows node's HTTPS listener."),
};

export const nodeSection = section({
  count: integer(1, MAX_COUNT)
    .optional()
    .describe('Makes this many nodes, numbered from 1, in a group that has the name of this entry.'),
  groups: groupNames.optional().describe('Groups for inventories, rules, provision and checks.'),
  vars: nodeVariables.optional().describe('Variables for inventories, scripts and Puppet.'),
  os: oneOf(OS_NAMES).prefault(DEFAULT_OS).describe('The operating system.'),
  sshPort: port.prefault(22).describe('The port on which sshd listens.'),
  ...builtKeys,
  kerberosName: text(domainName).optional().describe("The name in a Windows node's service principal."),
  ...machineKeys,
  ...existingNodeKeys,
});

type BuiltKey = keyof typeof builtKeys;
export const BUILT_KEYS = Object.keys(builtKeys) as BuiltKey[];

export type NodeSection = z.output<typeof nodeSection>;
export type ExistingNode = ExistingSettings & NodeFacts & Pick<NodeSection, 'os' | 'kerberosName'>;

/** What inventories say of a node of either kind. Each is left out if it is empty. */
export interface NodeFacts {
  /** The user's own groups, which are not security groups. */
  readonly groups?: readonly string[];
  readonly varsJson?: string;
}

/** One node of an entry in the file. */
export type OneNode = Omit<NodeSection, 'count'> & Pick<NodeSettings, 'countOf'>;

export interface NodeSettings
  extends
    NodeEnrolments,
    NodeFacts,
    Pick<NodeSection, 'os' | 'sshPort' | 'kerberosName' | Exclude<BuiltKey, ServerName>> {
  readonly machine: Machine;
  /** The name of the entry whose `count` made it. */
  readonly countOf?: string;
}

/** What a node takes from its lab. */
export type Inherited = HostDefaults & ServerSections;

/** The nodes that an entry stands for, by name. */
export function nodesOfEntry(name: string, { count, ...node }: NodeSection): [string, OneNode][] {
  if (count === undefined) return [[name, node]];
  const member = { ...node, countOf: name, groups: uniq([name, ...(node.groups ?? [])]) };
  return Array.from({ length: count }, (_, index) => [`${name}${index + 1}`, member]);
}

function toFacts({ groups, vars }: OneNode): NodeFacts {
  const varsJson = toJson(vars);
  return { ...(groups?.length && { groups: groups.toSorted() }), ...(varsJson && { varsJson }) };
}

export function toNode(node: OneNode, fqdn: string, lab: Inherited): NodeSettings {
  const { machine } = factsOf(node);
  return {
    ...omit(
      pick(node, ['os', 'sshPort', 'kerberosName', 'countOf', ...BUILT_KEYS]),
      Object.keys(nodeEnrolmentKeys) as ServerName[],
    ),
    ...toFacts(node),
    machine: toMachine(
      node,
      machine === 'lab'
        ? lab.defaults
        : { ...machine, diskGb: Math.max(machine.diskGb, lab.defaults.diskGb) },
    ),
    ...toEnrolments(node, fqdn, lab),
  };
}

export function toExistingNode(node: OneNode, tenantUser: string): ExistingNode {
  const { os, kerberosName, ca, user = tenantUser, sshPort, winrmPort = 5985 } = node;
  return {
    ...toExisting(node, user, usesWinRm(node) ? winrmPort : sshPort),
    ...toFacts(node),
    os,
    ...(kerberosName && { kerberosName }),
    ...(ca && { ca }),
  };
}
