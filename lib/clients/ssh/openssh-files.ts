/** The text of OpenSSH's client files, for the workstation, the job pods and the mirror. */
import type { SshTarget } from './target';

export interface HostBlock extends Pick<SshTarget, 'address' | 'port' | 'user'> {
  readonly names: readonly string[];
  /** What known_hosts calls it. Labs and tenants share private addresses, so no key may go by address. */
  readonly keyAlias: string;
  readonly options: readonly string[];
}

export function hostBlock({ names, address, port, user, keyAlias, options }: HostBlock): string {
  const lines = [
    `HostName ${address}`,
    `Port ${port}`,
    `User ${user}`,
    `HostKeyAlias ${keyAlias}`,
    ...options,
  ];
  return `Host ${names.join(' ')}\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

export function knownHostLines(names: readonly string[], keys: readonly string[]): string {
  return keys.map((key) => `${names.join()} ${key.trim()}\n`).join('');
}
