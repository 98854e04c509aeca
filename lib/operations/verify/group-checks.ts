import { difference, xor } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { get } from '../../base/records';
import { quote } from '../../clients/ssh/shell';
import { deployCommand } from '../../lab/access/remedies';
import { failed, type Finding, judged } from '../../lab/findings';
import { groupsOf } from '../../model/plan/layout';
import { GROUPS } from '../../model/plan/names';
import { type GroupRule, type GroupRules, rulesOf } from '../../model/plan/rules';
import type { Manifest } from '../../model/stored/manifest';
import { type LiveGroups, portsText, readLiveGroups, type Revocation, ruleText } from './live-groups';

const PLACE = 'security groups';
const ONE_RUNNER = /^tcp\/22 from ([\d.]+\/32|\S+\/128)$/;

export async function checkGroups(manifest: Manifest): Promise<Finding[]> {
  try {
    return compareGroups(manifest, await readLiveGroups(manifest));
  } catch (error) {
    const remedy =
      'give this shell AWS credentials that allow ec2:DescribeSecurityGroups and ec2:DescribeInstances';
    return [{ place: PLACE, check: 'read from AWS', ...failed(messageOf(error), remedy) }];
  }
}

/** One finding for each group: its rules, and that its hosts carry it and no other. */
export function compareGroups(manifest: Manifest, live: LiveGroups): Finding[] {
  const restore = `${deployCommand(manifest.plan)} restores it`;
  const finding = (check: string, faults: string[], remedy = restore): Finding => ({
    place: PLACE,
    check,
    ...judged(faults, remedy),
  });
  const defaults = Object.values(live.groups).filter(({ name }) => name === 'default');

  return [
    ...Object.entries(rulesOf(manifest.plan)).map(([group, rules]) => {
      const id = get(manifest.groupIds, group);
      const found = live.groups[id];
      if (!found) return finding(group, [`${id} does not exist`]);
      const expected = expectedRules(manifest, rules);
      const actual = Object.keys(found.rules);
      const faults = [
        ...differences(
          id,
          expected,
          actual.filter((rule) => group !== GROUPS.runners || !ONE_RUNNER.test(rule)),
        ),
        ...attachmentFaults(manifest, group, live),
      ];
      // The rules between nodes are resources of their own, so Terraform sees no other rule in their groups.
      const extra = get(manifest.plan.groups, group).members ? difference(actual, expected) : [];
      if (extra.length === 0) return finding(group, faults);
      const commands = extra.map((rule) => revokeCommand(manifest, id, get(found.rules, rule)));
      const revoke = `a deploy leaves extra rules in this group, so run: ${commands.join(' && ')}`;
      return finding(group, faults, faults.length > extra.length ? `${restore}, but ${revoke}` : revoke);
    }),
    finding(
      'default',
      defaults.length > 0
        ? defaults.flatMap(({ rules }) => differences('it', [], Object.keys(rules)))
        : [`${manifest.vpcId} is not in this account`],
    ),
  ];
}

function expectedRules({ s3PrefixListId, groupIds }: Manifest, rules: GroupRules): string[] {
  const peerText = (peer: GroupRule['peer']): string => {
    if ('group' in peer) return get(groupIds, peer.group);
    return 'cidr' in peer ? peer.cidr : s3PrefixListId;
  };
  return (['ingress', 'egress'] as const).flatMap((direction) =>
    rules[direction].map(({ protocol, port, lastPort, peer }) =>
      ruleText(direction, portsText(protocol, port, lastPort), peerText(peer)),
    ),
  );
}

function revokeCommand({ plan }: Manifest, id: string, { direction, permission }: Revocation): string {
  const permissions = quote(JSON.stringify([permission]));
  return `aws ec2 revoke-security-group-${direction} --region ${plan.region} --group-id ${id} --ip-permissions ${permissions}`;
}

function differences(id: string, expected: readonly string[], found: readonly string[]): string[] {
  return [
    ...expected.filter((rule) => !found.includes(rule)).map((rule) => `${id} lacks the rule ${rule}`),
    ...found.filter((rule) => !expected.includes(rule)).map((rule) => `${id} has the extra rule ${rule}`),
  ];
}

function attachmentFaults(
  { plan, instances, groupIds }: Manifest,
  group: string,
  live: LiveGroups,
): string[] {
  return Object.values(plan.hosts)
    .filter((host) => host.group === group)
    .flatMap((host) => {
      const { id } = get(instances, host.id);
      const attached = live.attached[id];
      // The host's own login reports an instance that is gone.
      if (!attached) return [];
      const wanted = groupsOf(plan, host).map((each) => get(groupIds, each));
      return xor(attached, wanted).length === 0
        ? []
        : [`${host.id} is in ${attached.join(', ') || 'no group'}`];
    });
}
