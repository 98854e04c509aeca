import { rulesOf } from '../../../../lib/model/plan/rules';
import { compareGroups } from '../../../../lib/operations/verify/group-checks';
import { liveGroup } from '../../../../lib/operations/verify/live-groups';
import { labOf } from '../../../support/plans';

const { manifest } = labOf();

/** The failures after `change` is made to an account that matched the Manifest. */
function failuresAfter(change) {
  const permissions = (rules) =>
    rules.map(({ port, peer }) => ({
      IpProtocol: 'tcp',
      FromPort: port,
      ToPort: port,
      IpRanges: [{ CidrIp: peer.cidr }],
    }));
  const groups = { 'sg-default': { GroupName: 'default', IpPermissions: [] } };
  for (const [id, { ingress, egress }] of Object.entries(rulesOf(manifest.plan))) {
    groups[`sg-${id}`] = { IpPermissions: permissions(ingress), IpPermissionsEgress: permissions(egress) };
  }
  const attached = Object.fromEntries(
    Object.values(manifest.plan.hosts).map(({ id, group }) => [`i-${id}`, [`sg-${group}`]]),
  );
  change(groups, attached);
  const live = {
    attached,
    groups: Object.fromEntries(Object.entries(groups).map(([id, group]) => [id, liveGroup(group)])),
  };
  return compareGroups(manifest, live)
    .filter(({ status }) => status !== 'passed')
    .map(({ check, detail }) => `${check}: ${detail}`);
}

test('an account that matches the Manifest passes', () => {
  expect(failuresAfter(() => {})).toEqual([]);
});

test.each([
  [
    (groups) => groups['sg-org1/hop3'].IpPermissions.pop(),
    'org1/hop3: sg-org1/hop3 lacks the rule tcp/22 from 10.0.128.4/32',
  ],
  [
    (groups) => (groups['sg-org1/hop3'].IpPermissions[0].ToPort = 80),
    'extra rule tcp/22-80 from 10.0.128.4/32',
  ],
  [
    (groups) => (groups['sg-proxy'].IpPermissions[0].Ipv6Ranges = [{ CidrIpv6: '::/0' }]),
    'extra rule tcp/22 from ::/0',
  ],
  [
    (groups) =>
      groups['sg-org2/nodes'].IpPermissionsEgress.push({
        IpProtocol: '-1',
        IpRanges: [{ CidrIp: '0.0.0.0/0' }],
      }),
    'extra rule all traffic to 0.0.0.0/0',
  ],
  [
    (groups) =>
      groups['sg-default'].IpPermissions.push({ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId: 'sg-9' }] }),
    'default: it has the extra rule all traffic from sg-9',
  ],
  [(groups) => delete groups['sg-proxy'], 'sg-proxy does not exist'],
  [(_, attached) => attached['i-org1/web1'].push('sg-9'), 'org1/web1 is in sg-org1/nodes, sg-9'],
])('change %# is caught', (change, message) => {
  expect(failuresAfter(change)).toEqual([expect.stringContaining(message)]);
});
