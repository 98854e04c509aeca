import type { z } from 'zod';
import type { Machine, NodeSettings } from '../types';
import { freeText, list, matching, oneOf, port, section, text } from './fields';
import { machineKeys, toMachine } from './machine';

// A trailing hyphen would tell apt to remove the package.
const packageName = matching(
  /^[A-Za-z0-9][\w.+-]*(?<!-)$/,
  'Not the name of a package.',
  'Give one name in each entry, with no options or version: [git, python3-venv].',
);

export const nodeSection = section({
  os: oneOf(['linux']).prefault('linux').describe('The operating system.'),
  sshPort: port.prefault(22).describe('The port on which sshd listens.'),
  packages: list(text(packageName)).prefault([]).describe('Packages to install through the proxy.'),
  bootCommands: list(text(freeText))
    .prefault([])
    .describe(
      'Shell commands that run once as root at first boot. They are user data: no secrets, no network.',
    ),
  ...machineKeys,
});

export function toNode(node: z.output<typeof nodeSection>, defaults: Machine): NodeSettings {
  return {
    os: node.os,
    machine: toMachine(node, defaults),
    sshPort: node.sshPort,
    packages: [...new Set(node.packages)],
    bootCommands: node.bootCommands,
  };
}
