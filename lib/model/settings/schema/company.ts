import { mapValues, uniq } from 'es-toolkit';
import type { z } from 'zod';
import { domainName } from './domains';
import { byName, list, matching, section, text, type TextRule, withNormalKeys } from './fields';
import { ipv4Address, ipv4Range } from './ranges';

/** A route table holds 50 routes, and a Resolver rule six targets. */
export const MAX_RANGES = 40;
const MAX_DNS_SERVERS = 6;

function awsId(prefix: string, what: string): TextRule {
  return matching(
    new RegExp(`^${prefix}-([0-9a-f]{8}|[0-9a-f]{17})$`),
    `Not the id of ${what}.`,
    `Write 8 or 17 hex digits after "${prefix}-".`,
  );
}

const peeringSection = section({
  vpc: text(awsId('vpc', 'a VPC')).describe('A VPC in the same account and region.'),
  routeTables: list(text(awsId('rtb', 'a route table')), { min: 1 }).describe(
    'Its route tables that get a route back to the lab.',
  ),
});

const dnsSection = section({
  domains: list(text(domainName)).prefault([]).describe("Domains that the company's DNS servers answer."),
  servers: list(text(ipv4Address), { max: MAX_DNS_SERVERS })
    .prefault([])
    .describe('The addresses of those servers.'),
  rules: list(text(awsId('rslvr-rr', 'a Resolver rule')))
    .prefault([])
    .describe('Route 53 Resolver rules that are shared with this account.'),
});

export const companySection = section({
  transitGateway: text(awsId('tgw', 'a transit gateway'))
    .optional()
    .describe('The transit gateway to attach to.'),
  peering: peeringSection.optional().describe('The VPC to peer with.'),
  ranges: list(text(ipv4Range), { min: 1, max: MAX_RANGES }).describe('The ranges to route to the company.'),
  servers: byName(domainName, list(text(ipv4Range), { min: 1 }))
    .prefault({})
    .describe('The addresses of the servers that hosts call directly, by name.'),
  dns: dnsSection.prefault({}).describe("Forwarding to the company's DNS."),
});

export type CompanySettings = z.output<typeof companySection>;

export function toCompany({ servers, ranges, dns, ...link }: CompanySettings): CompanySettings {
  return {
    ...link,
    ranges: uniq(ranges),
    servers: mapValues(withNormalKeys(domainName, servers), (at) => uniq(at)),
    dns: { domains: uniq(dns.domains), servers: uniq(dns.servers), rules: uniq(dns.rules) },
  };
}
