import { IAM } from '@aws-sdk/client-iam';
import { Route53 } from '@aws-sdk/client-route-53';
import { S3 } from '@aws-sdk/client-s3';
import { prepareBucket } from '../../../../lib/lab/state/prepare';
import { sweep } from '../../../../lib/operations/sweep';
import { refuseWhileVpcBlocked } from '../../../../lib/operations/sweep/blockers';
import { removeCandidates } from '../../../../lib/operations/sweep/remove';
import { setAccount } from '../../../support/aws-api';
import { client, environmentOf, smallLab, tagsFor, useAws, vpcExists, writeState } from './support';

useAws();
afterEach(() => setAccount({ throttle: false, staleReads: false }));
const removeAll = (lab) => sweep(environmentOf(lab), { remove: true }, () => {});

test("sweep removes 500 records under Route 53's throttle", async () => {
  const [dns, Tags] = [client(Route53), tagsFor('large')];
  const { VpcId } = await smallLab(Tags);
  const VPC = { VPCId: VpcId, VPCRegion: 'us-east-1' };
  const zone = {
    Name: 'large.lab.internal',
    CallerReference: 'large',
    VPC,
    HostedZoneConfig: { PrivateZone: true, Comment: 'hoplab large' },
  };
  const id = (await dns.createHostedZone(zone)).HostedZone.Id.replace('/hostedzone/', '');
  await dns.changeTagsForResource({ ResourceType: 'hostedzone', ResourceId: id, AddTags: Tags });
  const Changes = Array.from({ length: 500 }, (_, n) => ({
    Action: 'CREATE',
    ResourceRecordSet: {
      Name: `n${n}.${zone.Name}`,
      Type: 'A',
      TTL: 10,
      ResourceRecords: [{ Value: '10.0.0.9' }],
    },
  }));
  await dns.changeResourceRecordSets({ HostedZoneId: id, ChangeBatch: { Changes } });
  writeState('large', []);

  await setAccount({ throttle: true });
  const { things, failures } = await removeAll('large');
  expect(failures).toEqual([]);
  expect(things.filter(({ kind, status }) => kind === 'DNS record' && status === 'removed')).toHaveLength(
    500,
  );
  expect([(await dns.listHostedZones({})).HostedZones, await vpcExists(VpcId)]).toEqual([[], false]);
}, 180_000);

test('a throttled call is tried again, and a zone that stays takes no patience from a subnet', async () => {
  const failing = (kind, ...names) => ({
    system: 'AWS',
    kind,
    id: kind,
    remove: async () => {
      if (names.length > 0) throw Object.assign(new Error('no'), { name: names.shift() });
    },
  });
  const things = [
    failing('DNS record', 'Throttling'),
    failing('hosted zone', 'HostedZoneNotEmpty'),
    failing('subnet', 'DependencyViolation'),
  ];
  const removed = await removeCandidates('dev', things, [], () => {});
  expect([...removed].map(({ kind }) => kind)).toEqual(['DNS record', 'subnet']);
});

test('sweep removes a role to which the organization has attached a policy, and leaves that policy', async () => {
  const [iam, RoleName] = [client(IAM), 'hoplab-ssm-1'];
  const document = (statement) =>
    JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...statement }] });
  const AssumeRolePolicyDocument = document({
    Action: 'sts:AssumeRole',
    Principal: { Service: 'ec2.amazonaws.com' },
  });
  await iam.createRole({ RoleName, Path: '/hoplab/', AssumeRolePolicyDocument, Tags: tagsFor('attached') });
  const PolicyDocument = document({ Action: 'logs:PutLogEvents', Resource: '*' });
  const { Arn: PolicyArn } = (await iam.createPolicy({ PolicyName: 'logs', PolicyDocument })).Policy;
  await iam.attachRolePolicy({ RoleName, PolicyArn });
  writeState('attached', []);
  expect((await removeAll('attached')).failures).toEqual([]);
  expect((await iam.listRoles({})).Roles).toEqual([]);
  expect((await iam.getPolicy({ PolicyArn })).Policy.AttachmentCount).toBe(0);
});

test('a destroy is not stopped by what EC2 lists once more after its deletion', async () => {
  const ec2 = client();
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc;
  const { RouteTableId } = (await ec2.createRouteTable({ VpcId })).RouteTable;
  writeState('lagging', [['aws_vpc', VpcId]]);
  const check = () => refuseWhileVpcBlocked({ lab: 'lagging', region: 'us-east-1', vpcId: VpcId });
  await setAccount({ staleReads: true });
  await expect(check()).rejects.toThrow(RouteTableId);
  await ec2.deleteRouteTable({ RouteTableId });
  await expect(check()).resolves.toBeUndefined();
});

describe('state prepare', () => {
  const bucket = (name) => ({ bucket: name, prefix: 'hoplab', region: 'us-east-1' });

  test('secures the bucket that it has just made, although S3 is slow to show it', async () => {
    await setAccount({ staleReads: true });
    expect(await prepareBucket(bucket('just-made'), '123456789012')).toEqual([
      expect.stringContaining('is ready'),
    ]);
    await setAccount({ staleReads: false });
    const [s3, Bucket] = [client(S3), 'just-made'];
    expect((await s3.getBucketVersioning({ Bucket })).Status).toBe('Enabled');
    expect((await s3.getBucketPolicy({ Bucket })).Policy).toContain('aws:SecureTransport');
  });

  test("says that a bucket may be another account's", async () => {
    await client(S3).createBucket({ Bucket: 'taken' });
    await expect(prepareBucket(bucket('taken'), '999999999999')).rejects.toThrow(/another account/);
  });
});
