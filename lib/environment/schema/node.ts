import type { z } from 'zod';
import type { Machine } from '../../model/settings/machine';
import type { Entry, ExistingNode, NodeSettings } from '../../model/settings/types';
import { domainName } from './domains';
import { existingKeys, toExisting } from './existing';
import { list, matching, oneOf, port, section, text } from './fields';
import { freeText } from './free-text';
import { machineKeys, toMachine, toWindowsMachine } from './machine';
import { nodeOctopus, type octopusSection, toOctopusNode } from './octopus';
import { nodePuppet, type puppetSection, toPuppetNode } from './puppet';
import { source } from './source';

// A trailing hyphen would tell apt to remove the package.
const packageName = matching(
  /^[A-Za-z0-9][\w.+-]*(?<!-)$/,
  'Not the name of a package.',
  'Give one name in each entry, with no options or version: [git, python3-venv].',
);

export const packageList = list(text(packageName))
  .prefault([])
  .describe('Packages to install through the proxy.');

export const nodeSection = section({
  os: oneOf(['linux', 'windows']).prefault('linux').describe('The operating system.'),
  sshPort: port.prefault(22).describe('The port on which sshd listens.'),
  packages: packageList,
  bootCommands: list(text(freeText))
    .prefault([])
    .describe(
      'Shell commands, or PowerShell on Windows, that run once as root at first boot. They are user data: no secrets, no network.',
    ),
  puppet: nodePuppet.prefault(true).describe("false, or settings to lay over the lab's puppet section."),
  octopus: nodeOctopus.prefault(true).describe("false, or settings to lay over the lab's octopus section."),
  kerberosName: text(domainName).optional().describe("The name in a Windows node's service principal."),
  ...machineKeys,
  ...existingKeys,
  winrmPort: port
    .optional()
    .describe("An existing Windows node's WinRM port; 5985 if left out. 5986 means HTTPS."),
  ca: source.optional().describe("A private CA bundle for an existing Windows node's HTTPS listener."),
});

export type NodeSection = z.output<typeof nodeSection>;

/** What a node takes from its lab. */
export interface Inherited {
  readonly defaults: Machine;
  readonly entry: Entry;
  readonly puppet?: z.output<typeof puppetSection>;
  readonly octopus?: z.output<typeof octopusSection>;
}

export function toNode(node: NodeSection, fqdn: string, lab: Inherited): NodeSettings {
  const puppet = toPuppetNode(node.puppet, fqdn, lab.puppet);
  const octopus = toOctopusNode(node.octopus, fqdn, lab.octopus);
  return {
    os: node.os,
    machine: (node.os === 'windows' ? toWindowsMachine : toMachine)(node, lab.defaults),
    sshPort: node.sshPort,
    packages: [...new Set(node.packages)],
    bootCommands: node.bootCommands,
    ...(node.kerberosName && { kerberosName: node.kerberosName }),
    ...(puppet && { puppet }),
    ...(octopus && { octopus }),
  };
}

export function toExistingNode(node: NodeSection, tenantUser: string): ExistingNode {
  const { os, kerberosName, ca, user = tenantUser, sshPort, winrmPort = 5985 } = node;
  return {
    ...toExisting(node, user, os === 'windows' ? winrmPort : sshPort),
    os,
    ...(kerberosName && { kerberosName }),
    ...(ca && { ca }),
  };
}
