import { setTimeout as sleep } from 'node:timers/promises';
import { EC2 } from '@aws-sdk/client-ec2';
import { Route53 } from '@aws-sdk/client-route-53';
import { S3 } from '@aws-sdk/client-s3';
import { ServiceQuotas } from '@aws-sdk/client-service-quotas';
import { clientOf, outcome, reportServed, setAccount, useAwsApi } from '../support/aws-api';

useAwsApi();
const [DEBIAN, RHEL] = ['ami-0deb1300000000001', 'ami-0e190000000000001'];
let ec2;
beforeAll(() => void (ec2 = clientOf(EC2)));
afterEach(() => setAccount({ vcpus: 2048, vpcs: 20, gateways: 20, throttle: false, staleReads: false }));

async function network(AvailabilityZone = 'us-east-1a') {
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc;
  const { SubnetId } = (await ec2.createSubnet({ VpcId, CidrBlock: '10.0.1.0/24', AvailabilityZone })).Subnet;
  return { VpcId, SubnetId };
}
const launch = (SubnetId, more = {}) =>
  ec2
    .runInstances({ ImageId: DEBIAN, InstanceType: 't3.micro', MinCount: 1, MaxCount: 1, SubnetId, ...more })
    .then(({ Instances }) => ({ InstanceIds: Instances.map(({ InstanceId }) => InstanceId) }));

test('what is in use cannot be deleted, and can once it is free', async () => {
  const { VpcId, SubnetId } = await network();
  await ec2.modifySubnetAttribute({ SubnetId, MapPublicIpOnLaunch: { Value: true } });
  const { InternetGatewayId } = (await ec2.createInternetGateway({})).InternetGateway;
  await ec2.attachInternetGateway({ VpcId, InternetGatewayId });
  const { GroupId } = await ec2.createSecurityGroup({ VpcId, GroupName: 'used', Description: 'used' });
  const host = await launch(SubnetId, { SecurityGroupIds: [GroupId] });
  const remove = {
    subnet: () => outcome(ec2.deleteSubnet({ SubnetId })),
    group: () => outcome(ec2.deleteSecurityGroup({ GroupId })),
    gateway: () => outcome(ec2.detachInternetGateway({ VpcId, InternetGatewayId })),
    vpc: () => outcome(ec2.deleteVpc({ VpcId })),
  };
  for (const attempt of Object.values(remove)) expect(await attempt()).toBe('DependencyViolation');

  await ec2.terminateInstances(host);
  for (const part of ['subnet', 'group']) {
    expect(await remove[part]()).toBe('ok');
    expect(await remove.vpc()).toBe('DependencyViolation');
  }
  expect([await remove.gateway(), await remove.vpc()]).toEqual(['ok', 'ok']);
});

test('a refusal that lasts gets a code that Terraform does not retry', async () => {
  const { VpcId } = await network();
  const codes = [await outcome(ec2.deleteVpc({ VpcId }))];
  while (codes.at(-1) === 'DependencyViolation')
    codes.push(await sleep(2000).then(() => outcome(ec2.deleteVpc({ VpcId }))));
  expect([codes[0], codes.at(-1)]).toEqual(['DependencyViolation', 'LastingDependencyViolation']);
}, 120_000);

test('running hosts count against the quota of vCPUs, which Service Quotas tells', async () => {
  const { SubnetId } = await network();
  await setAccount({ vcpus: 5 });
  const first = await launch(SubnetId);
  const second = await launch(SubnetId);
  expect(await outcome(launch(SubnetId))).toBe('VcpuLimitExceeded');
  await ec2.stopInstances(first);
  const third = await launch(SubnetId);
  expect(await outcome(ec2.startInstances(first))).toBe('VcpuLimitExceeded');
  const asked = { ServiceCode: 'ec2', QuotaCode: 'L-1216C47A' };
  expect((await clientOf(ServiceQuotas).getServiceQuota(asked)).Quota.Value).toBe(5);
  for (const host of [first, second, third]) await ec2.terminateInstances(host);
  expect(await outcome(launch(SubnetId, { InstanceType: 'g4dn.xlarge' }))).toBe('VcpuLimitExceeded');
});

test('VPCs and gateways have quotas', async () => {
  const vpcs = (await ec2.describeVpcs({})).Vpcs.length + 1;
  const gateways = (await ec2.describeInternetGateways({})).InternetGateways.length + 1;
  await setAccount({ vpcs, gateways });
  const both = () => Promise.all([outcome(network()), outcome(ec2.createInternetGateway({}))]);
  expect(await both()).toEqual(['ok', 'ok']);
  expect(await both()).toEqual(['VpcLimitExceeded', 'InternetGatewayLimitExceeded']);
});

test("a disk must hold its image's root, and a zone must offer the type", async () => {
  const { SubnetId } = await network();
  const rhel = (VolumeSize) =>
    outcome(
      launch(SubnetId, {
        ImageId: RHEL,
        BlockDeviceMappings: [{ DeviceName: '/dev/sda1', Ebs: { VolumeSize } }],
      }),
    );
  expect([await rhel(9), await rhel(10)]).toEqual(['InvalidBlockDeviceMapping', 'ok']);
  const old = await network('us-east-1e');
  expect(await outcome(launch(old.SubnetId))).toBe('Unsupported');
  expect(await outcome(launch(old.SubnetId, { InstanceType: 't2.micro' }))).toBe('ok');
});

test('a change of records is PENDING until the daemon reports that its name server has it', async () => {
  const dns = clientOf(Route53);
  const writes = async () =>
    (await (await fetch(`${process.env.AWS_ENDPOINT_URL}/sandbox/changes`)).json()).count;
  const zone = await dns.createHostedZone({ Name: 'lab.internal', CallerReference: 'pending' });
  const add = async (Name) => {
    const ResourceRecordSet = { Name, Type: 'A', TTL: 60, ResourceRecords: [{ Value: '10.0.0.1' }] };
    const ChangeBatch = { Changes: [{ Action: 'CREATE', ResourceRecordSet }] };
    return (await dns.changeResourceRecordSets({ HostedZoneId: zone.HostedZone.Id, ChangeBatch })).ChangeInfo;
  };
  await reportServed(await writes());
  const changes = [await add('first.lab.internal'), await add('second.lab.internal')];
  const statuses = () =>
    Promise.all(changes.map(async ({ Id }) => (await dns.getChange({ Id })).ChangeInfo.Status));

  expect(changes.map(({ Status }) => Status)).toEqual(['PENDING', 'PENDING']);
  expect(await statuses()).toEqual(['PENDING', 'PENDING']);
  await reportServed((await writes()) - 1);
  expect(await statuses()).toEqual(['INSYNC', 'PENDING']);
  await reportServed(await writes());
  expect(await statuses()).toEqual(['INSYNC', 'INSYNC']);
});

test('behind its switch, Route 53 throttles a burst', async () => {
  const dns = clientOf(Route53);
  const burst = async () =>
    new Set(await Promise.all(Array.from({ length: 60 }, () => outcome(dns.listHostedZones({})))));
  expect(await burst()).toEqual(new Set(['ok']));
  await setAccount({ throttle: true });
  expect(await burst()).toEqual(new Set(['ok', 'Throttling']));
});

test('behind its switch, one read after a write is stale', async () => {
  await setAccount({ staleReads: true });
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc;
  const twice = async (read) => [await outcome(read()), await outcome(read())];
  const describe = () => ec2.describeVpcs({ VpcIds: [VpcId] });
  expect(await twice(describe)).toEqual(['InvalidVpcID.NotFound', 'ok']);
  await ec2.deleteVpc({ VpcId });
  expect(await twice(describe)).toEqual(['ok', 'InvalidVpcID.NotFound']);

  const [s3, Bucket] = [clientOf(S3), 'lagging'];
  await s3.createBucket({ Bucket });
  const Tagging = { TagSet: [{ Key: 'a', Value: 'b' }] };
  expect(await twice(() => s3.putBucketTagging({ Bucket, Tagging }))).toEqual(['NoSuchBucket', 'ok']);
  expect(await twice(() => s3.getBucketTagging({ Bucket }))).toEqual(['NoSuchTagSet', 'ok']);
});
