import { omit, pick } from 'es-toolkit';
import type { z } from 'zod';
import { DEFAULT_OS, factsOf, OS_NAMES, usesWinRm } from '../systems';
import { domainName } from './domains';
import {
  nodeEnrolmentKeys,
  type NodeEnrolments,
  type ServerName,
  type ServerSections,
  toEnrolments,
} from './enrolment';
import { existingKeys, type ExistingSettings, toExisting } from './existing';
import { list, matching, oneOf, port, section, set, text } from './fields';
import { freeText } from './free-text';
import { type HostDefaults, type Machine, machineKeys, toMachine } from './machine';
import { source } from './source';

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
export type ExistingNode = ExistingSettings & Pick<NodeSection, 'os' | 'kerberosName'>;

export interface NodeSettings
  extends
    NodeEnrolments,
    Pick<NodeSection, 'os' | 'sshPort' | 'kerberosName' | Exclude<BuiltKey, ServerName>> {
  readonly machine: Machine;
}

/** What a node takes from its lab. */
export type Inherited = HostDefaults & ServerSections;

export function toNode(node: NodeSection, fqdn: string, lab: Inherited): NodeSettings {
  const { machine } = factsOf(node);
  return {
    ...omit(
      pick(node, ['os', 'sshPort', 'kerberosName', ...BUILT_KEYS]),
      Object.keys(nodeEnrolmentKeys) as ServerName[],
    ),
    machine: toMachine(
      node,
      machine === 'lab'
        ? lab.defaults
        : { ...machine, diskGb: Math.max(machine.diskGb, lab.defaults.diskGb) },
    ),
    ...toEnrolments(node, fqdn, lab),
  };
}

export function toExistingNode(node: NodeSection, tenantUser: string): ExistingNode {
  const { os, kerberosName, ca, user = tenantUser, sshPort, winrmPort = 5985 } = node;
  return {
    ...toExisting(node, user, usesWinRm(node) ? winrmPort : sshPort),
    os,
    ...(kerberosName && { kerberosName }),
    ...(ca && { ca }),
  };
}
