/** The keys of a hop or node that is there already. It is one if it has an `address`. */
import { isIPv4 } from 'node:net';
import type { z } from 'zod';
import { isAddress, overlap } from '../../../base/ip-ranges';
import type { Source } from '../../../base/sources';
import { domainName } from './domains';
import { list, matching, port, section, text, type TextRule } from './fields';
import { machineKeys } from './machine';
import { publicKey } from './public-key';
import { sourceRange } from './ranges';
import { secretSource, source } from './source';

const PRIVATE_RANGES = ['10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];

export const hostAddress: TextRule = (typed) => {
  const address = typed.trim();
  if (isAddress(address) && !address.includes('%')) return address.toLowerCase();
  if (!/[@:]/.test(address)) return domainName(address);
  return {
    message: 'This takes a host alone.',
    mend: 'Give the user and the port under their own keys.',
    secret: address.includes('@'),
  };
};

export const isPrivate = (address: string): boolean =>
  isIPv4(address) && PRIVATE_RANGES.some((range) => overlap(`${address}/32`, range));

/** A line of known_hosts, or of ssh-keyscan's output, has the host in front. */
const hostKey: TextRule = (typed) =>
  publicKey(typed.trim().replace(/^[^\s@]+[ \t]+(?=(ssh|ecdsa)-\S+[ \t]+AAAA)/, ''));

const accountName = matching(
  /^\w[\w.@-]{0,103}$/,
  'Not a user name.',
  'Use letters, digits and "_.@-". For a domain account, write user@domain.',
);

export const existingKeys = {
  address: text(hostAddress)
    .optional()
    .describe('The address or name of an existing host, which hoplab never changes.'),
  user: text(accountName).optional().describe('The account on an existing host.'),
  hostKey: list(text(hostKey)).optional().describe("An existing host's public keys."),
  key: source.optional().describe('The private key for an existing host; ssh-agent if left out.'),
  passphrase: secretSource.optional().describe("Where that key's passphrase is kept."),
};

export const existingHopKeys = {
  ...existingKeys,
  port: port.optional().describe("An existing hop's SSH port; 22 if left out."),
  connectsFrom: list(text(sourceRange))
    .optional()
    .describe("The public addresses from which an existing hop reaches the lab's; its own if left out."),
};

export const hopSection = section({ ...machineKeys, ...existingHopKeys });

export type HopSection = z.output<typeof hopSection>;

/** A host that hoplab logs in to, but never changes or destroys. */
export interface ExistingSettings extends Pick<HopSection, 'key' | 'passphrase'> {
  /** An IP address, or a name that the hop before it looks up. */
  readonly address: string;
  /** Of SSH, or of WinRM on a Windows node. */
  readonly port: number;
  readonly user: string;
  /** Empty for a Windows node. */
  readonly hostKeys: readonly string[];
  /** Of a Windows node's HTTPS listener. The system's own authorities if left out. */
  readonly ca?: Source;
}

export type ExistingHop = ExistingSettings & Required<Pick<HopSection, 'connectsFrom'>>;

export function toExisting(
  { address = '', hostKey = [], key, passphrase }: HopSection,
  user: string,
  port: number,
): ExistingSettings {
  return { address, port, user, hostKeys: hostKey, ...(key && { key }), ...(passphrase && { passphrase }) };
}

export function toExistingHop(hop: HopSection): ExistingHop {
  const { address = '', connectsFrom } = hop;
  const own = isIPv4(address) && !isPrivate(address) ? [`${address}/32`] : [];
  return { ...toExisting(hop, hop.user ?? '', hop.port ?? 22), connectsFrom: connectsFrom ?? own };
}
