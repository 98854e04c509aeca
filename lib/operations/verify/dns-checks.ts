/** Whether DNS is a way out: what AWS says of the firewall, and what a host's lookups get. */
import { messageOf } from '../../base/errors';
import { withAws } from '../../clients/aws/client';
import { itemsOf } from '../../clients/aws/listing';
import type { SshConnection } from '../../clients/ssh/connection';
import { systemOf } from '../../hosts/systems';
import { deployCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed, type Verdict } from '../../lab/findings';
import { resolvableNames } from '../../model/plan/dns-names';
import { covers } from '../../model/plan/domains';
import { EGRESS_SUBNET } from '../../model/plan/names';
import type { Host, Plan } from '../../model/plan/types';
import type { Manifest } from '../../model/stored/manifest';
import { dnsFirewallName } from '../../model/stored/resource-names';
import { lookUp } from './look-up';

/** These exist, so only a firewall keeps them from resolving. */
const PUBLIC_NAMES = [
  'example.net',
  'example.org',
  'example.com',
  'a.root-servers.net',
  'www.iana.org',
  'nic.de',
];

/** One host in each VPC asks, since all of its hosts share the resolver. */
export function lookupChecks(plan: Plan, host: Host, source: SshConnection): Checks {
  if (!plan.dnsFirewall || askerIn(plan, host.subnet === EGRESS_SUBNET) !== host.id) return {};
  const listed = resolvableNames(plan);
  const name = PUBLIC_NAMES.find((each) => !listed.some((entry) => covers(entry, each)));
  if (name === undefined) return {};
  return {
    'no unlisted name': async () => {
      const address = await lookUp(source, name, 'ipv4');
      return address === undefined
        ? passed(`${name} does not resolve`)
        : failed(
            `${name} resolves to ${address}, so DNS is a way out`,
            `${deployCommand(plan)} restores the DNS firewall; remove any other rule group that allows the name`,
          );
    },
  };
}

function askerIn({ hosts }: Plan, isInEgressVpc: boolean): string | undefined {
  const able = Object.values(hosts).filter(
    (host) => systemOf(host).hasGetent && (host.subnet === EGRESS_SUBNET) === isInEgressVpc,
  );
  return (able.find(({ role }) => role === 'node') ?? able[0])?.id;
}

export async function firewallVerdict({ plan, vpcId, egressVpcId }: Manifest): Promise<Verdict> {
  const check = (VpcId: string): Promise<Verdict | undefined> =>
    withAws('resolver', plan, async (resolver) => {
      const associations = await itemsOf(
        resolver.paginateListFirewallRuleGroupAssociations({ VpcId }),
        (page) => page.FirewallRuleGroupAssociations,
      );
      if (
        !associations.some(({ Name, Status }) => Name === dnsFirewallName(plan.lab) && Status !== 'DELETING')
      )
        return failed(`${VpcId} lacks the lab's rule group`, `${deployCommand(plan)} restores it`);
      const { FirewallConfig } = await resolver.getFirewallConfig({ ResourceId: VpcId });
      if (FirewallConfig?.FirewallFailOpen !== 'ENABLED') return undefined;
      return failed(
        `${VpcId} answers for every name while the firewall is impaired`,
        `aws route53resolver update-firewall-config --region ${plan.region} --resource-id ${VpcId} --firewall-fail-open DISABLED`,
      );
    });
  try {
    const faults = await Promise.all([vpcId, egressVpcId].filter(Boolean).map(check));
    return faults.find(Boolean) ?? passed();
  } catch (error) {
    return failed(
      messageOf(error),
      'give this shell AWS credentials that allow route53resolver:ListFirewallRuleGroupAssociations and GetFirewallConfig',
    );
  }
}
