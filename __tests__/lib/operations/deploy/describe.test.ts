import { systemOf } from '../../../../lib/hosts/systems';
import { inputsIn } from '../../../../lib/lab/state/read';
import { causeOf } from '../../../../lib/operations/deploy/causes';
import { describeChanges, describeCost } from '../../../../lib/operations/deploy/describe';
import { isSurprise } from '../../../../lib/operations/deploy/proposal';
import released from '../../../releases/0.1.0/lab-state.json';
import { planOf, SERVERS } from '../../../support/plans';
import { change, host } from './support';

const labWith = (node = {}, { tenant = {}, ...settings } = {}) =>
  planOf({ ...settings, tenants: { a: { slot: 1, ...tenant, nodes: { web: node } } } });
const before = labWith();
const cause = (action, after, more?) => causeOf(change(action, host('a/web'), more), before, after);

describe('the key that replaces a host', () => {
  test.each([
    [labWith({ image: 'ubuntu-24.04' }), 'image: debian-13 → ubuntu-24.04'],
    [
      labWith({}, { defaults: { image: 'ami-0123456789abcdef0' } }),
      'image: debian-13 → ami-0123456789abcdef0',
    ],
    [labWith({ size: 't4g.small' }), 'size: t3.micro → t4g.small'],
    [labWith({ sshPort: 2222, size: 't3.large' }), 'sshPort: 22 → 2222'],
    [labWith({ bootCommands: ['true'] }), 'bootCommands'],
    [labWith({ os: 'windows' }), 'os: linux → windows; image: debian-13 → windows-2025'],
    [labWith({}, { domain: 'example.com' }), 'domain: lab.internal → example.com'],
    [labWith({}, { tenant: { slot: 2 } }), 'slot: 1 → 2'],
    [labWith({}, { cidr: '10.1.0.0/16' }), 'cidr: 10.0.0.0/16 → 10.1.0.0/16'],
    [labWith({}, { zones: 3 }), 'zones: 2 → 3'],
    [labWith({}, { entry: 'ssm', allowFrom: undefined, cluster: undefined }), 'entry: ipv4 → ssm'],
  ])('is named: case %#', (after, expected) => {
    expect(cause('replace', after)).toBe(expected);
  });

  test.each([['linux'], ['windows']])('covers every field that the user data of %s reads', (os) => {
    const read = new Set();
    const node = labWith({ os }).hosts['a/web'];
    const keys = { firstBootPublic: '', operatorPublic: '', firstBootPrivateBase64: '' };
    systemOf(node).userData(new Proxy(node, { get: (target, key) => (read.add(key), target[key]) }), keys);
    expect(read.size).toBeGreaterThan(2);
    expect([...read].filter((key) => !['fqdn', 'image', 'sshPort', 'bootCommands'].includes(key))).toEqual(
      [],
    );
  });

  test("is not guessed when the file is the same, and Terraform's own reason is given", () => {
    expect(cause('replace', before)).toBe('it differs from the file, and the log says how');
    expect(cause('replace', before, { reason: 'tainted' })).toBe('it was never finished');
    expect(cause('create', before)).toBe('it is missing from AWS');
  });
});

test('a change in place names its keys', () => {
  expect(cause('update', labWith({ size: 't3.large', diskGb: 40 }, { tags: { team: 'x' } }))).toMatch(
    /^size: t3\.micro → t3\.large; diskGb: \d+ → 40; tags$/,
  );
});

test('a node that joins the group of a rule changes for that reason alone', () => {
  const rules = [{ from: 'web', to: 'db', ports: [5432] }];
  const [without, withRule] = [[], rules].map((each) =>
    planOf({ tenants: { a: { slot: 1, nodes: { web: {}, db: {} }, rules: each } } }),
  );
  expect(causeOf(change('update', host('a/web')), without, withRule)).toBe('rules');
});

test("a plan lists hosts by what happens to them, and then the rest in the lab's words", () => {
  const nodes = (more) => ({
    ...SERVERS,
    tenants: { a: { slot: 1, nodes: { db: {}, old: {}, web: {}, ...more } } },
  });
  const deployed = planOf(nodes({}));
  const wanted = planOf(
    nodes({ old: undefined, db: { size: 't3.large' }, web: { sshPort: 2 }, n1: {}, n2: {}, n10: {}, n3: {} }),
  );
  const changes = [
    ...['n10', 'n3', 'n1', 'n2'].map((name) => change('create', host(`a/${name}`))),
    change('update', host('a/db')),
    change('replace', host('a/web')),
    change('delete', host('a/old')),
    change('update', 'aws_security_group.groups["a/nodes"]'),
    change('create', 'aws_subnet.subnets["a/nodes"]'),
    change('create', 'tls_private_key.keys["host/a/n1"]'),
    change('replace', 'terraform_data.configure_tenant["a"]'),
    change('replace', 'terraform_data.deregister["puppet/a/web"]'),
    change('delete', 'terraform_data.deregister["octopus/a/old"]'),
    change('create', 'terraform_data.deregister["puppet/a/n1"]'),
    change('create', 'terraform_data.enrol["a/n1"]'),
    change('delete', 'terraform_data.enrol["a/old"]'),
    change('replace', 'terraform_data.check_servers["lab"]'),
    change('replace', 'terraform_data.verify["lab"]'),
    change('update', 'kubernetes_config_map_v1.job_files["a"]'),
    change('delete', 'kubernetes_namespace_v1.namespaces["b"]'),
    change('delete', 'terraform_data.remove_from_awx["a"]'),
    change('delete', 'terraform_data.remove_from_awx["b"]'),
    change('import', 'aws_s3_bucket.logs', { isOwn: false }),
    change('delete', 'aws_db_instance.orders', { isOwn: false }),
  ];
  expect(describeChanges(changes, { deployed, wanted })).toEqual([
    '  Add 4 hosts:',
    '    a/n1..n3, a/n10',
    '  Change 1 host in place:',
    '    a/db (size: t3.micro → t3.large)',
    '  REPLACE 1 host, and lose what is on the root disk:',
    '    a/web (sshPort: 22 → 2)',
    '  Remove 1 host:',
    '    a/old',
    '  Network           add 1 subnet',
    '                    change 1 security group',
    '  Deregister        a/old, a/web',
    '  Set up            a',
    '  Enrol             a/n1',
    '  Verify            the whole lab',
    '  Container groups  change a',
    '                    remove b',
    '  Remove from AWX   a',
    '  Other resources   import aws_s3_bucket.logs',
    '                    remove aws_db_instance.orders',
  ]);
});

test('the cost is told with its change, and with what has no price', () => {
  const costOf = (old, now) => describeCost(old, now).join(' ').replace(/ +/g, ' ');
  // A t3.large costs $0.0832 an hour and a t3.micro $0.0104, for 730 hours.
  expect(costOf(before, labWith({ size: 't3.large' }))).toMatch(
    /^ Cost about \$[\d.]+ a month, up \$53\.1[45]$/,
  );
  expect(costOf(before, before)).toMatch(/a month, as before$/);
  expect(costOf(undefined, labWith({ os: 'windows' }))).toMatch(/a month, not counting Windows licences$/);
  expect(costOf(inputsIn(released, 'manifest')[0].plan, undefined)).toMatch(
    /^ Cost saves about \$[1-9][\d.]+ a month$/,
  );
});

test("a later stack needs approval again for a user's resource, or for a loss that was not shown", () => {
  const foreseen = new Map([['a', 'delete']]);
  const namespace = (tenant) => `kubernetes_namespace_v1.namespaces["${tenant}"]`;
  const changes = [
    change('delete', namespace('a')),
    change('create', namespace('b')),
    change('replace', 'kubernetes_secret_v1.tokens["b"]'),
    change('replace', namespace('a')),
    change('delete', namespace('b')),
    change('update', 'kubernetes_config_map_v1.mine', { isOwn: false }),
    change('delete', 'terraform_data.remove_from_awx["a"]'),
    change('delete', 'terraform_data.remove_from_awx["b"]'),
  ];
  expect(changes.map((each) => isSurprise(each, foreseen))).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
    false,
    true,
  ]);
});
