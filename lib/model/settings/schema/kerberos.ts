import type { z } from 'zod';
import { hostAddress } from './existing';
import { matching, section, text, type TextRule } from './fields';
import { toEndpoint } from './servers';
import { secretSource } from './source';

const realm = matching(/^[A-Za-z0-9][A-Za-z0-9.-]*$/, 'Not a realm.', 'Write one such as CORP.EXAMPLE.COM.');
const user = matching(/^\w[\w.-]*$/, 'Not a user name.', 'Write the name alone, with no realm or domain.');

const kdc: TextRule = (typed) => {
  const [, name = '', port = '88'] = /^([^:]*)(?::([1-9]\d{0,4}))?$/.exec(typed.trim()) ?? [];
  const host = hostAddress(name);
  if (typeof host === 'string' && Number(port) <= 65535) return `${host}:${port}`;
  return { message: 'Not a host.', mend: 'Write a name or an IPv4 address, with :port unless that is 88.' };
};

export const kerberosSection = section({
  // Active Directory's realm is its domain in capitals, and kinit refuses any other spelling.
  realm: text(realm)
    .transform((name) => name.toUpperCase().replace(/\.$/, ''))
    .describe("The Windows nodes' realm."),
  kdc: text(kdc)
    .transform(toEndpoint)
    .describe("The KDC as a chain's last hop reaches it: host or host:port."),
  user: text(user).optional().describe("The account for Ansible; each node's own user if left out."),
  password: secretSource.optional().describe("Where that account's password is kept."),
});

export type KerberosSettings = z.output<typeof kerberosSection>;
