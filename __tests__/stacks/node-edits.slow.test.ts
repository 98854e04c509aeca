/* Real Terraform edits a standing node's disks, tags, profile and rules, under the printed policy. No host boots. */
import { labFromState } from '../../lib/lab/state/lab';
import { policyOf } from '../../lib/operations/iam';
import { client, useAws } from '../lib/operations/sweep/support';
import { makeProfile, userWith } from '../support/aws-api';
import { planOf } from '../support/plans';
import { project, refusal, succeeds, TIMEOUT_MS } from './terraform-project';

jest.setTimeout(TIMEOUT_MS);
useAws();
// All but the steps, which need hosts that boot.
const TARGETS = [
  'terraform_data.manifest',
  'terraform_data.release_profile',
  'terraform_data.leave_groups',
  'aws_security_group_rule.node_rules',
].map((block) => `-target=${block}`);
const settings = (db, tenant = {}, more = {}) => ({
  dns: { firewall: false },
  tenants: { shop: { slot: 1, nodes: { db }, ...tenant } },
  ...more,
});
const disks = { data: { sizeGb: 2, mount: '/srv/data' } };
const rules = [{ from: 'db', to: 'db', ports: [5432] }];
const lab = project('terraform');
const manifest = () => labFromState(JSON.parse(lab.state())).manifest;
const tagsOf = ({ Tags }) => Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]));
let deployed = settings({});
let first;

/** As the docs ask, the caller keeps the last policy beside the new one. */
async function apply(wanted) {
  const caller = await userWith(...[deployed, wanted].map((each) => policyOf(planOf(each), 'lab')));
  lab.synth(wanted);
  succeeds(lab.terraform(['apply', '-auto-approve', ...TARGETS], caller));
  succeeds(lab.terraform(['plan', '-detailed-exitcode', ...TARGETS], caller));
  deployed = wanted;
  const { id } = manifest().instances['shop/db'];
  const [node] = (await client().describeInstances({ InstanceIds: [id] })).Reservations[0].Instances;
  const VolumeIds = node.BlockDeviceMappings.map(({ Ebs }) => Ebs.VolumeId);
  const { Volumes } = await client().describeVolumes({ VolumeIds });
  const [root, data] = [false, true].map((isData) =>
    Volumes.find((each) => 'hoplab:disk' in tagsOf(each) === isData),
  );
  return { id, node, root, data, profile: node.IamInstanceProfile?.Arn.split('/').at(-1) };
}

function plan(wanted) {
  lab.synth(wanted);
  return lab.terraform(['plan']);
}

beforeAll(async () => {
  for (const name of ['reader', 'writer']) await makeProfile(name);
  lab.synth(deployed, { init: true });
  first = await apply(deployed);
});

test('a standing node gets its first disk, a tag, a profile and a rule', async () => {
  const now = await apply(settings({ disks, tags: { tier: 'back' }, instanceProfile: 'reader' }, { rules }));
  expect(now).toMatchObject({ id: first.id, profile: 'reader', data: { Encrypted: true, Size: 2 } });
  for (const each of [now.node, now.root, now.data])
    expect(tagsOf(each)).toMatchObject({ tier: 'back', 'hoplab:lab': 'dev', 'hoplab:tenant': 'shop' });
  first = now;
});

test('all four change in place, and a used disk is not marked blank again', async () => {
  await client().createTags({
    Resources: [first.data.VolumeId],
    Tags: [{ Key: 'hoplab:blank', Value: 'false' }],
  });
  const db = { disks: { data: { sizeGb: 3 } }, tags: { team: 'blue' }, instanceProfile: 'writer' };
  const now = await apply(settings(db, {}, { tags: { cost: 'lab' } }));
  expect(now).toMatchObject({
    id: first.id,
    profile: 'writer',
    data: { VolumeId: first.data.VolumeId, Size: 3 },
  });
  expect(tagsOf(now.data)).toMatchObject({ team: 'blue', cost: 'lab', 'hoplab:blank': 'false' });
  expect([tagsOf(now.data).tier, now.node.SecurityGroups.length]).toEqual([undefined, 1]);
});

const grown = { disks: { data: { sizeGb: 3 } } };

test('the profile is taken off', async () =>
  expect(await apply(settings(grown))).toMatchObject({ id: first.id, profile: undefined }));

test('a replaced node gets the same volume, and its new root disk has its tags', async () => {
  const now = await apply(settings({ ...grown, sshPort: 2222, instanceProfile: 'reader' }));
  expect(now.id).not.toBe(first.id);
  expect(now).toMatchObject({ profile: 'reader', data: { VolumeId: first.data.VolumeId } });
  expect(tagsOf(now.root)).toMatchObject({ 'hoplab:lab': 'dev', 'hoplab:tenant': 'shop' });
});

test.each([
  ['a new cidr', settings(grown, {}, { cidr: '10.1.0.0/16' }), false],
  ['a slot in the same zone', settings(grown, { slot: 3 }), false],
  ['a slot in another zone', settings(grown, { slot: 2 }), true],
  ['a renamed disk', settings({ disks: { other: { sizeGb: 3 } } }), true],
  ['a tenant that leaves', { ...settings({}), tenants: {} }, true],
])("after %s, Terraform's plan warns exactly if it deletes the volume", (_, wanted, isLost) => {
  const { status, output } = plan(wanted);
  expect([
    status,
    /aws_ebs_volume.data_disks\S+ (must be replaced|will be destroyed)/.test(output),
    /LOSS OF DATA: .* shop\/db\/data/.test(output),
  ]).toEqual([0, isLost, isLost]);
});

test('a smaller disk fails the plan', () =>
  expect(plan(settings({ disks }))).toEqual(refusal('a disk cannot shrink to 2')));

test("the last disk leaves, and the root disk keeps the lab's tags", async () => {
  const { instances, volumes } = manifest();
  const [InstanceId, VolumeId] = [instances['shop/db'].id, volumes['shop/db/data'].id];
  // The hook would dial the node to unmount an attached disk. e2e/disks.slow.test.ts has that.
  await client().detachVolume({ InstanceId, VolumeId });
  const { db } = deployed.tenants.shop.nodes;
  const now = await apply(settings({ ...db, disks: undefined }));
  expect(now.id).toBe(InstanceId);
  expect(tagsOf(now.root)).toMatchObject({ 'hoplab:lab': 'dev', 'hoplab:tenant': 'shop' });
  await expect(client().describeVolumes({ VolumeIds: [VolumeId] })).rejects.toThrow(VolumeId);
});
