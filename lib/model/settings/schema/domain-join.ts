import { uniq } from 'es-toolkit';
import type { z } from 'zod';
import { domainName } from './domains';
import { list, section, text, type TextRule } from './fields';
import { oneLine } from './free-text';
import { ipv4Address } from './ranges';
import { secretSource } from './source';

const distinguishedName: TextRule = (typed) =>
  /^\s*(OU|CN)=/i.test(typed)
    ? oneLine(1024)(typed)
    : { message: 'Not a distinguished name.', mend: 'Write one like "OU=Lab,DC=corp,DC=example".' };

export const domainJoinSection = section({
  domain: text(domainName).describe('The Active Directory domain.'),
  controllers: list(text(ipv4Address), { min: 1, max: 3 })
    .transform((addresses): readonly string[] => uniq(addresses))
    .describe("The domain controllers' IPv4 addresses, which also become the nodes' DNS servers."),
  user: text(oneLine(256)).describe('An account that may join computers to the domain.'),
  password: secretSource.describe("Where that account's password is kept."),
  ou: text(distinguishedName).optional().describe("The distinguished name of the computers' container."),
});

export type DomainJoin = z.output<typeof domainJoinSection>;
