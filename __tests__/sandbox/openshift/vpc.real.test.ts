import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installConfig } from '../../../lib/operations/openshift/install-config';
import { buildStandIns } from '../../../sandbox/openshift/build';
import { toolPath } from '../../../sandbox/toolchain';
import { deployedLab, ec2, useMoto } from '../../lib/operations/openshift/local-host';
import { scratchFolder } from '../../support/folders';

const folder = scratchFolder();
const { installer } = buildStandIns(folder, '4.19.3');
useMoto();

function createManifests(lab, env = {}) {
  const dir = mkdtempSync(join(folder, 'cluster-'));
  writeFileSync(join(dir, 'install-config.yaml'), installConfig(lab).text);
  const args = [installer, 'create', 'manifests', '--dir', dir];
  return spawnSync(toolPath('python3'), args, { encoding: 'utf8', env: { ...process.env, ...env } });
}

test("the installer's stand-in names each fault of a VPC", async () => {
  const lab = await deployedLab();
  expect(createManifests(lab).status).toBe(0);
  expect(createManifests(lab, { AWS_SESSION_TOKEN: 'token' }).stderr).toMatch(/need credentialsMode Manual/);

  const { vpcId: VpcId, subnets, plan } = lab.manifest;
  const SubnetId = subnets['openshift-1'].id;
  const { AvailabilityZone } = (await ec2().describeSubnets({ SubnetIds: [SubnetId] })).Subnets[0];
  const GatewayId = (await ec2().createInternetGateway({})).InternetGateway.InternetGatewayId;
  const { RouteTableId } = (await ec2().createRouteTable({ VpcId })).RouteTable;
  await ec2().createRoute({ RouteTableId, GatewayId, DestinationIpv6CidrBlock: '::/0' });
  await ec2().associateRouteTable({ RouteTableId, SubnetId });
  await ec2().modifyVpcAttribute({ VpcId, EnableDnsHostnames: { Value: false } });
  await ec2().createTags({
    Resources: [VpcId, SubnetId],
    Tags: [{ Key: 'kubernetes.io/cluster/a', Value: 'owned' }],
  });
  await ec2().createSubnet({ VpcId, CidrBlock: '10.0.0.16/28' });
  subnets.twin = {
    id: (await ec2().createSubnet({ VpcId, AvailabilityZone, CidrBlock: '10.0.0.0/28' })).Subnet.SubnetId,
  };
  plan.openshift.subnets.twin = plan.cidr = '10.0.0.0/28';

  const { status, stderr } = createManifests(lab);
  expect(status).toBe(3);
  for (const fault of [
    `${VpcId}: has a tag that the installer reserves`,
    'enableDnsHostnames is off',
    `${SubnetId}: outside machineNetwork`,
    `${SubnetId}: owned by a cluster`,
    `${SubnetId}: public`,
    'more than one in a zone',
    'not listed, and not tagged',
  ]) {
    expect(stderr).toContain(fault);
  }

  subnets.twin.id = 'subnet-00000000000000000';
  expect(createManifests(lab).stderr).toContain('each must exist');
});
