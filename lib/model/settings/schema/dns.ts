import { flag, section } from './fields';
import { allowlist } from './proxy';

export const dnsSection = section({
  firewall: flag
    .optional()
    .describe('Whether hosts can look up only the names that the lab needs. On, except with egress: ipv6.'),
  allow: allowlist.describe('Further names that hosts may look up. A leading dot takes in the subdomains.'),
});
