/** What a job pod mounts, as file contents by name. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../base/package-files';
import { hostBlock, knownHostLines } from '../../clients/ssh/openssh-files';
import type { SshTarget } from '../../clients/ssh/target';
import type { Endpoint } from '../../model/settings/types';
import { krb5Conf } from './krb5';

export type Files = Readonly<Record<string, string>>;

/** A node with every name by which an inventory may call it. The first is its full name. */
export interface NamedNode extends Pick<SshTarget, 'address' | 'port' | 'user' | 'hostKeys'> {
  readonly names: readonly string[];
  /** For a node that does not take the machine credential's key. */
  readonly ownKey?: string;
}

export interface PodContents {
  readonly hops: readonly SshTarget[];
  readonly nodes: readonly NamedNode[];
  /** Set if the tenant has Windows nodes. `cas` has, by a node's full name, the CA of its WinRM listener. */
  readonly windows?: { readonly cas: Files };
  /** `port` is the pod's own, which leads to the KDC. */
  readonly kerberos?: { readonly realm: string; readonly kdc: Endpoint; readonly port: number };
}

const SCRIPTS = packagePath('lib/hosts/job-pod/pod');

export function podScripts(): Files {
  const names = readdirSync(SCRIPTS).filter((name) => name.endsWith('.py'));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(SCRIPTS, name), 'utf8')]));
}

export const hopKeyFile = (index: number): string => `hop${index + 1}.key`;

/** For the tunnel's container alone. */
export function chainFiles(hops: readonly SshTarget[]): Files {
  return {
    'hops.json': JSON.stringify(
      hops.map(({ name, address, port, user }, index) => ({
        name,
        address,
        port,
        user,
        key: hopKeyFile(index),
      })),
    ),
    known_hosts: hops.map(({ hostKeys }, index) => knownHostLines([`hop${index + 1}`], hostKeys)).join(''),
    ...Object.fromEntries(hops.map(({ privateKeys: [key = ''] }, index) => [hopKeyFile(index), key])),
  };
}

export const caFileOf = (fqdn: string): string => `${fqdn}.crt`;

/** For both containers. They hold no secret. */
export function jobFiles({ nodes, windows, kerberos }: PodContents): Files {
  const cas = Object.entries(windows?.cas ?? {}).map(([fqdn, ca]) => [caFileOf(fqdn), ca] as const);
  return {
    ...nodeFiles(nodes),
    // pysocks.py looks for this.
    ...(windows && { windows: 'yes' }),
    ...Object.fromEntries(cas),
    ...(kerberos && {
      'krb5.conf': krb5Conf(kerberos.realm, kerberos.port),
      'kdc.json': JSON.stringify({ port: kerberos.port, to: kerberos.kdc }),
    }),
  };
}

/** For the playbook's container alone. */
export function nodeKeyFiles(nodes: readonly NamedNode[]): Files {
  return Object.fromEntries(nodes.flatMap((node) => (node.ownKey ? [[nodeKeyFile(node), node.ownKey]] : [])));
}

export const nodeKeyFile = ({ names }: Pick<NamedNode, 'names'>): string => `${names[0]}.key`;

function nodeFiles(nodes: readonly NamedNode[]): Files {
  // An address names a node only if no other has it, as its address or as a name.
  const namesOf = (node: NamedNode): string[] =>
    nodes.some((other) => other !== node && [other.address, ...other.names].includes(node.address))
      ? [...node.names]
      : [...node.names, node.address];
  const block = (node: NamedNode): string =>
    hostBlock({
      ...node,
      names: namesOf(node),
      keyAlias: node.names[0] ?? node.address,
      // wrappers.py fills in the folder.
      options: node.ownKey ? [`IdentityFile {keys}/${nodeKeyFile(node)}`, 'IdentitiesOnly yes'] : [],
    });
  // A job that brings an ssh_config of its own has no alias, and looks a node up by name and port.
  const spellings = (node: NamedNode): string[] =>
    node.port === 22
      ? [...node.names, node.address]
      : [...namesOf(node), ...[...node.names, node.address].map((name) => `[${name}]:${node.port}`)];
  return {
    ssh_config: nodes.map(block).join(''),
    known_hosts: nodes.map((node) => knownHostLines(spellings(node), node.hostKeys)).join(''),
  };
}
