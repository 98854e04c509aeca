import { KEPT_GROUPS_VARIABLE } from '../../../../lib/model/stored/group-hook';
import { leaveGroup } from '../../../../lib/operations/groups/leave';
import { outcome } from '../../../support/aws-api';
import { client, launch, smallLab, tagsFor, useAws } from '../sweep/support';

useAws();

test('groups in use can be deleted once their hooks have run side by side, and the host keeps the others', async () => {
  const [ec2, Tags] = [client(), tagsFor('dev')];
  const { VpcId, SubnetId } = await smallLab(Tags);
  const InstanceIds = [await launch(SubnetId, Tags)];
  const suffix = '.nodes.shop.dev';
  const names = ['nodes.shop.dev', `kept${suffix}`, `web${suffix}`, `front${suffix}`];
  const ids = [];
  for (const GroupName of names)
    ids.push((await ec2.createSecurityGroup({ VpcId, GroupName, Description: 'test' })).GroupId);
  const host = async () => (await ec2.describeInstances({ InstanceIds })).Reservations[0].Instances[0];
  const [{ NetworkInterfaceId }] = (await host()).NetworkInterfaces;
  await ec2.modifyNetworkInterfaceAttribute({ NetworkInterfaceId, Groups: ids });
  const deleteLeaving = () =>
    Promise.all(ids.slice(2).map((GroupId) => outcome(ec2.deleteSecurityGroup({ GroupId }))));
  expect(await deleteLeaving()).toEqual(Array(2).fill(expect.stringContaining('DependencyViolation')));

  process.env[KEPT_GROUPS_VARIABLE] = names[1];
  await Promise.all(
    names.slice(1).map((name) => leaveGroup({ lab: 'dev', region: 'us-east-1', vpcId: VpcId, name, suffix })),
  );
  expect(await deleteLeaving()).toEqual(['ok', 'ok']);
  const { State, SecurityGroups } = await host();
  expect([State.Name, SecurityGroups.map(({ GroupId }) => GroupId).sort()]).toEqual([
    'running',
    ids.slice(0, 2).sort(),
  ]);
});

test('the API refuses to revoke an unknown rule id with the code that the provider passes over', async () => {
  const ec2 = client();
  const { VpcId } = await smallLab();
  const { GroupId } = await ec2.createSecurityGroup({ VpcId, GroupName: 'empty', Description: 'test' });
  const input = { GroupId, SecurityGroupRuleIds: ['sgr-0123456789abcdef0'] };
  const calls = [ec2.revokeSecurityGroupIngress(input), ec2.revokeSecurityGroupEgress(input)];
  expect(await Promise.all(calls.map(outcome))).toEqual(Array(2).fill('InvalidSecurityGroupRuleId.NotFound'));
});
