import { groupsOf } from '../../../../lib/model/plan/layout';
import { rulesOf } from '../../../../lib/model/plan/rules';
import { compareGroups } from '../../../../lib/operations/verify/group-checks';
import { liveGroup } from '../../../../lib/operations/verify/live-groups';
import { EXAMPLE, labOf } from '../../../support/plans';

const { manifest } = labOf({
  tenants: {
    ...EXAMPLE.tenants,
    shop: {
      slot: 3,
      nodes: { app: {}, db: {} },
      rules: [{ from: 'app', to: 'db', ports: ['8125-8126'], protocol: 'udp' }],
    },
  },
});

/** The failures after `change` is made to an account that matched the Manifest. */
function findingsAfter(change) {
  const permissions = (rules) =>
    rules.map(({ protocol, port, lastPort, peer }) => ({
      IpProtocol: protocol,
      FromPort: port,
      ToPort: lastPort,
      ...(peer.group
        ? { UserIdGroupPairs: [{ GroupId: `sg-${peer.group}` }] }
        : { IpRanges: [{ CidrIp: peer.cidr }] }),
    }));
  const groups = { 'sg-default': { GroupName: 'default', IpPermissions: [] } };
  for (const [id, { ingress, egress }] of Object.entries(rulesOf(manifest.plan))) {
    groups[`sg-${id}`] = { IpPermissions: permissions(ingress), IpPermissionsEgress: permissions(egress) };
  }
  const attached = Object.fromEntries(
    Object.values(manifest.plan.hosts).map((host) => [
      `i-${host.id}`,
      groupsOf(manifest.plan, host).map((group) => `sg-${group}`),
    ]),
  );
  change(groups, attached);
  const live = {
    attached,
    groups: Object.fromEntries(Object.entries(groups).map(([id, group]) => [id, liveGroup(group)])),
  };
  return compareGroups(manifest, live).filter(({ status }) => status !== 'passed');
}
const failuresAfter = (change) => findingsAfter(change).map(({ check, detail }) => `${check}: ${detail}`);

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
  [
    (groups) => groups['sg-shop/nodes/db'].IpPermissions.pop(),
    'lacks the rule udp/8125-8126 from sg-shop/nodes/app',
  ],
  [(_, attached) => attached['i-shop/db'].pop(), 'shop/db is in sg-shop/nodes'],
  [(_, attached) => attached['i-shop/db'].push('sg-shop/nodes/app'), 'sg-shop/nodes/db, sg-shop/nodes/app'],
])('change %# is caught', (change, message) => {
  expect(failuresAfter(change)).toEqual([expect.stringContaining(message)]);
});

test("a rule added by hand to a rule's group comes with the command that revokes it alone", () => {
  const findings = findingsAfter((groups) => {
    groups['sg-shop/nodes/db'].IpPermissions[0].IpRanges = [{ CidrIp: '0.0.0.0/0' }];
  });
  expect(findings).toMatchObject([
    {
      detail: 'sg-shop/nodes/db has the extra rule udp/8125-8126 from 0.0.0.0/0',
      remedy:
        'a deploy leaves extra rules in this group, so run: aws ec2 revoke-security-group-ingress --region us-east-1 ' +
        `--group-id sg-shop/nodes/db --ip-permissions '[{"IpProtocol":"udp","FromPort":8125,"ToPort":8126,"IpRanges":[{"CidrIp":"0.0.0.0/0"}]}]'`,
    },
  ]);
});
