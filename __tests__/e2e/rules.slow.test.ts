import { everything, makeProject, MINUTES, succeeds, sync, useSandbox } from '../support/project';

// The tests of this file are the life of one lab, in order. Nothing listens on any port of its rules.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('tiers', { confined: true });
const RULES = [
  { from: 'web', to: 'app', ports: [8080, '9000-9010'] },
  { from: 'app', to: 'db', ports: [5432] },
  { from: 'web', to: 'db', ports: ['8125-8126'], protocol: 'udp' },
];
let hosts;

function deploy(rules) {
  const shop = { slot: 1, nodes: { web: { count: 1 }, app: {}, db: {} }, internalPorts: [8081], rules };
  const tenants = { shop };
  project.write({ region: 'us-east-1', allowFrom: ['198.51.100.0/24'], dns: { firewall: false }, tenants });
  const { output } = succeeds(project.hoplab('deploy', 'tiers', '--yes'));
  const { instances } = project.lab().manifest;
  expect(instances).toEqual((hosts ??= instances));
  return output;
}

function groupOf(name) {
  const { plan, groupIds } = project.lab().manifest;
  return groupIds[Object.keys(plan.groups).find((id) => plan.groups[id].members && id.endsWith(name))];
}

/** Writes both sides of a rule. */
function addByHand(from, to, IpProtocol, port) {
  const side = (command, own, peer) => {
    const UserIdGroupPairs = [{ GroupId: groupOf(peer) }];
    const IpPermissions = [{ IpProtocol, FromPort: port, ToPort: port, UserIdGroupPairs }];
    return ['ec2', command, { GroupId: groupOf(own), IpPermissions }];
  };
  project.aws(
    side('authorizeSecurityGroupEgress', from, to),
    side('authorizeSecurityGroupIngress', to, from),
  );
}

function removeByHand(to, port) {
  const GroupId = groupOf(to);
  const Filters = [{ Name: 'group-id', Values: [GroupId] }];
  const [{ SecurityGroupRules: rules }] = project.aws(['ec2', 'describeSecurityGroupRules', { Filters }]);
  const { SecurityGroupRuleId: id } = rules.find(({ IsEgress, FromPort }) => !IsEgress && FromPort === port);
  project.aws(['ec2', 'revokeSecurityGroupIngress', { GroupId, SecurityGroupRuleIds: [id] }]);
}

const onNodes = (failures) => failures.filter((failure) => failure.startsWith('shop/'));

test('a deploy tries each rule, and what stays shut', () => {
  const output = deploy(RULES);
  expect(output).toContain('Lab tiers is verified');
  const { status, report } = project.verify();
  const tried = report.findings.filter(({ check }) => /^(rule |no other path)/.test(check));
  expect([status, ...tried.map((each) => `${each.place}: ${each.status}: ${each.detail}`)]).toEqual([
    0,
    'shop/app: passed: it reaches shop/db:5432',
    expect.stringMatching(/^shop\/app: passed: it cannot reach .*shop\/db:8125\/udp/),
    expect.stringMatching(/^shop\/db: passed: it cannot reach shop\/app:5432/),
    'shop/web1: passed: it reaches shop/app:8080, shop/app:9000, shop/app:9010',
    'shop/web1: passed: it reaches shop/db:8125/udp, shop/db:8126/udp',
    expect.stringMatching(/^shop\/web1: passed: it cannot reach .*shop\/db:5432/),
  ]);
});

test('rules that are added or removed by hand fail in the groups and on the wire', () => {
  removeByHand('app', 9000);
  removeByHand('db', 8125);
  addByHand('web', 'db', 'tcp', 5432);
  addByHand('app', 'db', 'udp', 8125);
  sync();
  const { status, failures, failed } = project.verify();
  expect([status, ...onNodes(failures)]).toEqual([
    1,
    'shop/app: no other path: it can reach shop/db:8125/udp, which no rule permits',
    'shop/web1: rule web to app: it cannot reach shop/app:9000, shop/app:9010',
    'shop/web1: rule web to db: it cannot reach shop/db:8125/udp, shop/db:8126/udp',
    'shop/web1: no other path: it can reach shop/db:5432, which no rule permits',
  ]);

  // The printed remedies mend the lab: the calls that revoke, and then a deploy.
  const printed = /revoke-security-group-(in|e)gress --region \S+ --group-id (\S+) --ip-permissions '(.*?)'/g;
  const calls = failed
    .flatMap(({ remedy }) => [...remedy.matchAll(printed)])
    .map(([, direction, GroupId, json]) => [
      'ec2',
      direction === 'in' ? 'revokeSecurityGroupIngress' : 'revokeSecurityGroupEgress',
      { GroupId, IpPermissions: JSON.parse(json) },
    ]);
  expect(calls).toHaveLength(4);
  project.aws(...calls);
  deploy(RULES);
  sync();
  expect(project.verify().failures).toEqual([]);
});

test('the groups go even if rules by hand tie them together, no host is replaced, and internalPorts stays open', () => {
  addByHand('db', 'web', 'tcp', 80);
  expect(deploy([])).toContain('Lab tiers is verified');
  const call = (node, port) => `timeout 2 bash -c ': </dev/tcp/${node}/${port}' 2>/dev/null || echo $?`;
  // 1 is a refusal by the node, and 124 is silence.
  expect(project.on('shop/db', `${call('web1', 8081)}; ${call('app', 8081)}`)).toBe('1\n1\n');
  expect(project.on('shop/app', call('db', 5432))).toBe('124\n');
});

test('a destroy leaves nothing', () => {
  succeeds(project.hoplab('destroy', 'tiers', '--yes'));
  expect(everything(project, 'tiers')).toEqual([]);
});
