import { parseEnvironment } from '../../../../lib/environment';
import { labNameOf } from '../../../../lib/environment/instance';
import { readStateKeys } from '../../../../lib/environment/state-keys';
import { cdktfCommand } from '../../../../lib/lab/state/stacks';
import { buildPlan } from '../../../../lib/model/plan';
import { stackName } from '../../../../lib/model/plan/names';
import { LAYOUTS, yamlOf } from '../../../support/plans';
import { expectOneProblem } from '../helpers';

const EIP = 'eipalloc-0123456789abcdef0';
const withIp = { tenants: { a: { slot: 1, elasticIp: EIP } } };
afterEach(() => delete process.env.HOPLAB_INSTANCE);

test.each([
  ['account', '12 digits', { account: '1234' }],
  [
    'aws.role',
    'not in the account',
    { account: '111111111111', aws: { role: 'arn:aws:iam::222222222222:role/a' } },
  ],
  ['aws.kmsKey', 'ARN of a key', { aws: { kmsKey: 'arn:aws:kms:us-east-1:111111111111:alias/a' } }],
  ['aws.ignoreTags[0]', "hoplab's own", { aws: { ignoreTags: ['h*'] } }],
  ['aws.ignoreTags[0]', 'sets the tag team', { tags: { team: 'a' }, aws: { ignoreTags: ['te*'] } }],
  ['state', 's3://<bucket>', { state: 'https://bucket' }],
  ['state', 'plain folder', { state: 's3://bucket/${a}' }],
  ['lifetime', '8h or 3d', { lifetime: '8' }],
  ['lifetime', 'never swept', { lifetime: '8h', protected: true }],
  ['admitRunner', 'entry ssm', { ...LAYOUTS.ssm, admitRunner: true }],
  ['proxy.elasticIp', 'not the address', { proxy: { elasticIp: '203.0.113.9' } }],
  ['tenants.a.elasticIp', 'Another host', { ...withIp, proxy: { elasticIp: EIP } }],
  ['tenants.a.elasticIp', 'no host with a public IPv4', { ...LAYOUTS.ipv6, ...withIp }],
])('refuses %s: %s', (path, words, settings) => expectOneProblem(yamlOf(settings), path, words));

test('an account keeps its leading zero, and days become hours', () => {
  expect(parseEnvironment('dev', `${yamlOf({ lifetime: '3d' })}account: 012345678901`)).toMatchObject({
    account: '012345678901',
    lifetime: 72,
  });
});

test.each([
  ['s3://labs', { bucket: 'labs', prefix: 'hoplab', region: 'us-east-1' }],
  ['labs/team/a/', { bucket: 'labs', prefix: 'team/a', region: 'us-east-1' }],
  [
    { bucket: 'labs', region: 'eu-west-1' },
    { bucket: 'labs', prefix: 'hoplab', region: 'eu-west-1' },
  ],
])('state %j is found even in a file that is otherwise broken', (state, bucket) => {
  expect(readStateKeys(yamlOf({ state, tenants: { a: { slot: 99 } } }), 'dev.yaml').state).toEqual(bucket);
});

test('a faulty state key is never taken for local state', () => {
  expect(() => readStateKeys(yamlOf({ state: { buckt: 'labs' } }), 'dev.yaml')).toThrow(
    'Did you mean "bucket"',
  );
});

test('any branch gives a name of its own, which can be typed back', () => {
  const branches = ['main', 'a-b', 'a/b', 'A-b', 'a--b', '日本', `${'x'.repeat(40)}1`, `${'x'.repeat(40)}2`];
  const labs = branches.map((branch) => ((process.env.HOPLAB_INSTANCE = branch), labNameOf('dev')));
  expect(new Set(labs).size).toBe(branches.length);
  for (const lab of labs)
    expect([lab, labNameOf(lab)]).toEqual([expect.stringMatching(/^dev--(?!.*--)[a-z0-9-]{1,20}$/), lab]);
  expect(cdktfCommand('destroy', labs[0])).toBe("HOPLAB_INSTANCE=main npx cdktf destroy 'dev_*'");
});

test('no two labs share a stack, a namespace or a DNS name', () => {
  const names = [['dev'], ['dev', 'eu'], ['dev-eu'], ['dev', 'org1'], ['dev', 'lab']].flatMap(
    ([name, instance]) => {
      const { lab, hosts, tenants } = buildPlan(parseEnvironment(name, yamlOf(), 'file', instance));
      return [
        stackName(lab, 'lab'),
        stackName(lab, 'cluster'),
        ...Object.values(hosts).map(({ fqdn }) => fqdn),
        ...Object.values(tenants).map(({ namespace }) => namespace),
      ];
    },
  );
  expect(new Set(names).size).toBe(names.length);
});

test.each([
  [withIp, 'share an address'],
  [LAYOUTS.peering, 'one cidr'],
])('instances cannot share what there is only one of', (settings, words) => {
  expect(() => parseEnvironment('dev', yamlOf(settings), 'file', 'a')).toThrow(words);
});
