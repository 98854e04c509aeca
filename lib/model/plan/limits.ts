import { RULES_PER_GROUP } from './rules';

export const LIMITS = {
  /** hoplab's own: the hops and nodes that one lab builds. The benchmark goes this far. */
  hosts: 500,
  rulesPerGroup: RULES_PER_GROUP,
  /** Amazon VPC quotas: the security groups of one interface. */
  groupsPerHost: 5,
  /** Amazon VPC quotas: 50 routes in a table, less the VPC's own and that to S3. */
  companyRoutes: 48,
  /** The provider sends a DNS firewall's list in one request, which takes this many. */
  domainsPerList: 1000,
  /** A rule group holds 100 rules, each with one list, and the lab needs three for other ends. */
  listedDomains: 97_000,
  /** EC2 user guide: before base64. */
  userDataBytes: 16_384,
  /** Amazon VPC quotas: a /16 is the largest VPC. */
  largestVpcPrefix: 16,
  /** RFC 1035. Kubernetes holds namespaces to the same. */
  label: 63,
  fqdn: 253,
};
