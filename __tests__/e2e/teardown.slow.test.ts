import { manifestOf, newRunner, pipelineLab, prepareBucket, tracesOf } from '../support/pipeline';
import { MINUTES, ROOT, succeeds, useSandbox } from '../support/project';

// The tests of this file are the life of one lab in a locked-down account, in order.
jest.setTimeout(20 * MINUTES);
useSandbox('--no-pods');

const ACCOUNT = '123456789012';
const runner = newRunner('keep', pipelineLab());
let settings, address, traces;

async function refusedDestroy(words) {
  const { status, output } = await runner.destroy({ later: true });
  expect([status, output.replace(/[\s│]+/g, ' ')]).toEqual([1, expect.stringContaining(words)]);
  expect(tracesOf(runner, 'keep')).toEqual(traces);
}

test('the wrong account is refused, and the right one is entered by a role', async () => {
  await prepareBucket(runner, 'keep');
  runner.write(pipelineLab({ account: '999999999999' }));
  const { status, output } = await runner.deploy({ later: true });
  expect([status, output]).toEqual([1, expect.stringMatching(/account ID not allowed/i)]);

  [address] = runner.aws(['ec2', 'allocateAddress', { Domain: 'vpc' }]);
  settings = pipelineLab({
    account: ACCOUNT,
    aws: { role: `arn:aws:iam::${ACCOUNT}:role/labs`, ignoreTags: ['cost:*'] },
  });
  settings.tenants.org1.elasticIp = address.AllocationId;
  runner.write({ ...settings, protected: true });
  succeeds(await runner.deploy({ later: true }));
  expect(manifestOf(runner, 'keep').instances['org1/hop1'].publicAddress).toBe(address.PublicIp);
  traces = tracesOf(runner, 'keep');
  const { stdout } = await runner.run(['doctor', 'keep']);
  for (const check of ['AWS credentials', 'state', 'Elastic IP', 'Puppet', 'Octopus', 'AWX', 'cluster'])
    expect(stdout).toMatch(new RegExp(`^ok +keep: ${check}`, 'm'));
});

test('a protected lab refuses destroy and recreate, also to a file that does not say so', async () => {
  runner.write(settings);
  await refusedDestroy('keep is protected');
  expect(await runner.run(['recreate', 'keep'])).toMatchObject({
    status: 1,
    output: expect.stringContaining('keep is protected'),
  });
});

test("a deploy takes the protection off, and leaves others' tags", async () => {
  const Resources = [manifestOf(runner, 'keep').vpcId];
  runner.aws(['ec2', 'createTags', { Resources, Tags: [{ Key: 'cost:centre', Value: '7' }] }]);
  succeeds(await runner.deploy({ later: true }));
  const keys = runner
    .aws(['ec2', 'describeVpcs', { VpcIds: Resources }])[0]
    .Vpcs[0].Tags.map(({ Key }) => Key);
  expect(keys.sort()).toEqual(['cost:centre', 'hoplab:lab', 'hoplab:state']);
});

test('a bad credential stops a destroy before anything is removed', async () => {
  runner.write(settings);
  const destroy = `OCTOPUS_API_KEY=API-WRONG npx cdktf destroy 'keep_*' --auto-approve`;
  const { status, output } = await runner.exec(['sh', '-c', destroy], { later: true });
  expect([status, output]).toEqual([1, expect.stringContaining('HOPLAB_AWS_ONLY=1 npx hoplab destroy')]);
  expect(tracesOf(runner, 'keep')).toEqual(traces);
});

test('one switch stops the bill with no server or cluster, and a stranger in the VPC is named', async () => {
  const { subnets } = manifestOf(runner, 'keep');
  const [{ NetworkInterface: stranger }] = runner.aws([
    'ec2',
    'createNetworkInterface',
    { SubnetId: subnets['org1/nodes'].id, Description: 'somebody else' },
  ]);
  const destroy = () =>
    runner.exec(
      [
        'sh',
        '-c',
        `HOPLAB_AWS_ONLY=1 OCTOPUS_API_KEY=API-WRONG KUBECONFIG=/dev/null node ${ROOT}/scripts/hoplab.js destroy keep --yes`,
      ],
      { later: true },
    );
  expect(await destroy()).toMatchObject({
    status: 1,
    output: expect.stringContaining(stranger.NetworkInterfaceId),
  });
  expect(tracesOf(runner, 'keep').filter((id) => id.startsWith('i-'))).toEqual([]);

  runner.aws(['ec2', 'deleteNetworkInterface', { NetworkInterfaceId: stranger.NetworkInterfaceId }]);
  succeeds(await destroy());
  const left = tracesOf(runner, 'keep');
  expect([left.includes('keep--org1'), left.some((id) => id.startsWith('vpc-'))]).toEqual([true, false]);
  succeeds(await runner.run(['sweep', 'keep', '--remove']));
  expect(tracesOf(runner, 'keep')).toEqual([]);
  const [{ Addresses }] = runner.aws(['ec2', 'describeAddresses', { AllocationIds: [address.AllocationId] }]);
  expect(Addresses.map(({ PublicIp, InstanceId }) => [PublicIp, InstanceId || undefined])).toEqual([
    [address.PublicIp, undefined],
  ]);
});
