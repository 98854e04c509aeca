import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { admitted } from '../../../../lib/lab/access/admission';
import { scratchFolder } from '../../../support/folders';
import { client, smallLab, useAws } from '../../operations/sweep/support';

const CALLS = join(scratchFolder(), 'calls');
useAws(CALLS);
let lab, GroupId;

const ranges = async () =>
  (await client().describeSecurityGroups({ GroupIds: [GroupId] })).SecurityGroups[0].IpPermissions.flatMap(
    ({ IpRanges }) => IpRanges.map(({ CidrIp }) => CidrIp),
  );

beforeAll(async () => {
  process.env.HOPLAB_RUNNER_ADDRESS = '198.51.100.7';
  ({ GroupId } = await client().createSecurityGroup({
    VpcId: (await smallLab()).VpcId,
    GroupName: 'runners',
    Description: 'runners',
  }));
  lab = {
    manifest: {
      runnersGroupId: GroupId,
      plan: { lab: 'dev', region: 'us-east-1', entry: 'ipv4', admitRunner: true },
    },
  };
});

test('the rule stays until the last of two steps has ended, and goes when one fails', async () => {
  const outer = admitted(lab, async () => {
    await admitted(lab, () => Promise.resolve());
    throw new Error((await ranges()).join());
  });
  await expect(outer).rejects.toThrow('198.51.100.7/32');
  expect(await ranges()).toEqual([]);
});

test("a killed run's address is shut out as the next run begins", async () => {
  const IpPermissions = [
    { IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '192.0.2.9/32' }] },
  ];
  await client().authorizeSecurityGroupIngress({ GroupId, IpPermissions });
  expect(await admitted(lab, ranges)).toEqual(['198.51.100.7/32']);
});

test('a step that finds the rule there makes no failing call, which would trip alarms on changes to groups', async () => {
  writeFileSync(CALLS, '');
  await admitted(lab, () => admitted(lab, ranges));
  expect(readFileSync(CALLS, 'utf8').match(/Authorize\w+/g)).toEqual(['AuthorizeSecurityGroupIngress']);
});

test('a range is not taken for an address', async () => {
  process.env.HOPLAB_RUNNER_ADDRESS = '0.0.0.0/0';
  await expect(admitted(lab, ranges)).rejects.toThrow('must be one IPv4 address');
  expect(await ranges()).toEqual([]);
});
