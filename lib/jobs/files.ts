/** What a job pod mounts, as file contents by name. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SshTarget } from '../ssh/connection';

export type Files = Readonly<Record<string, string>>;

/** A node with every name by which an inventory may call it. The first is its full name. */
export interface NamedNode extends Pick<SshTarget, 'address' | 'port' | 'user' | 'hostKeys'> {
  readonly names: readonly string[];
}

const SCRIPTS = join(__dirname, 'pod');

export function podScripts(): Files {
  const names = readdirSync(SCRIPTS).filter((name) => name.endsWith('.py'));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(SCRIPTS, name), 'utf8')]));
}

/** For the tunnel's container alone. */
export function chainFiles(hops: readonly SshTarget[]): Files {
  const keyFile = (index: number): string => `hop${index + 1}.key`;
  return {
    'hops.json': JSON.stringify(
      hops.map(({ name, address, port, user }, index) => ({
        name,
        address,
        port,
        user,
        key: keyFile(index),
      })),
    ),
    known_hosts: hops.map(({ hostKeys }, index) => knownHost([`hop${index + 1}`], hostKeys)).join(''),
    ...Object.fromEntries(hops.map(({ privateKeys: [key = ''] }, index) => [keyFile(index), key])),
  };
}

/** For the playbook's container. They hold no secret. */
export function nodeFiles(nodes: readonly NamedNode[]): Files {
  const block = ({ names, address, port, user }: NamedNode): string =>
    `Host ${names.join(' ')} ${address}\n  HostName ${address}\n  Port ${port}\n  User ${user}\n  HostKeyAlias ${names[0]}\n`;
  // A job that brings an ssh_config of its own has no alias, and looks a node up by name and port.
  const spellings = ({ names, address, port }: NamedNode): string[] =>
    [...names, address].flatMap((name) => (port === 22 ? [name] : [name, `[${name}]:${port}`]));
  return {
    ssh_config: nodes.map(block).join(''),
    known_hosts: nodes.map((node) => knownHost(spellings(node), node.hostKeys)).join(''),
  };
}

function knownHost(names: readonly string[], keys: readonly string[]): string {
  return keys.map((key) => `${names.join()} ${key.trim()}\n`).join('');
}
