/** The policy of an earlier release lacks DNS Firewall, and an upgrade under it would stop half way. */
import { withAws } from '../../clients/aws/client';
import type { Caller } from '../../clients/aws/identity';
import { failed, passed, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';
import type { Demands } from '../../model/plan/demands';
import { certainDenials, namesOf, policyRemedy, simulate } from '../iam/simulation';
import { REQUEST_TAG } from '../iam/statement';

/** By the type of what each makes. */
const CREATIONS = {
  'firewall-domain-list': 'CreateFirewallDomainList',
  'firewall-rule-group': 'CreateFirewallRuleGroup',
  'firewall-rule-group-association': 'AssociateFirewallRuleGroup',
};

export function firewallRightsCheck(demands: Demands, caller: Caller): Check {
  const remedy = `${policyRemedy(demands, caller)}\n  Or, to leave DNS open, write "dns: { firewall: false }" in the lab's file.`;
  const run = async (): Promise<Verdict> => {
    const [listing, simulated] = await Promise.all([
      deniedListing(demands),
      deniedInSimulation(demands, caller),
    ]);
    const denied = simulated || listing;
    return denied ? failed(`IAM denies ${denied}`, remedy) : passed();
  };
  return { name: 'permissions for DNS Firewall', run, remedy };
}

/** This needs no right to the simulator. */
async function deniedListing(demands: Demands): Promise<string> {
  const answer = await withAws('resolver', demands, (resolver) =>
    resolver.listFirewallRuleGroupAssociations({ MaxResults: 1 }),
  ).catch(({ name }: Error) => name);
  return answer === 'AccessDeniedException' ? 'route53resolver:ListFirewallRuleGroupAssociations' : '';
}

/** The simulator misjudges service control policies that have conditions, so only the caller's own policies count. */
async function deniedInSimulation(demands: Demands, caller: Caller): Promise<string> {
  const grants = Object.entries(CREATIONS).map(([type, action]) => ({
    sid: action,
    actions: [`route53resolver:${action}`],
    resources: [`arn:aws:route53resolver:${demands.region}:*:${type}/*`],
    condition: { StringLike: { [REQUEST_TAG]: demands.lab } },
  }));
  const results = await simulate(demands, caller, grants).catch(() => []);
  return namesOf(
    certainDenials(results).filter(
      (each) => each.OrganizationsDecisionDetail?.AllowedByOrganizations !== false,
    ),
  );
}
