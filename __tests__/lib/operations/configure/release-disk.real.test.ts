import { SshError } from '../../../../lib/clients/ssh/errors';
import { useAwsApi } from '../../../support/aws-api';
import { labOf } from '../../../support/plans';
import { client, launch, smallLab } from '../sweep/support';

// Stand-ins for the state and the chain. disks.real.test.ts runs the node's own part.
const world = {};
jest.mock('../../../../lib/lab/state/lab', () => ({
  duringApply: (read) => read(),
  findLab: () => world.lab,
}));
jest.mock('../../../../lib/lab/access/admission', () => ({ withChain: (_lab, work) => work(world) }));
const { releaseDisk } = jest.requireActual('../../../../lib/operations/configure/release-disk');

useAwsApi();
const DISK = 'a/db/data';
const log = jest.fn();
let InstanceId, AvailabilityZone, VolumeId;

const release = () => releaseDisk({ lab: 'dev', region: 'us-east-1', disk: DISK, volumeId: VolumeId }, log);
const stateOfVolume = async () =>
  (await client().describeVolumes({ VolumeIds: [VolumeId] })).Volumes[0].State;
const answering = (code, stderr = '') =>
  jest.fn(async () => ({ target: { name: 'a/db' }, exec: async () => ({ code, stdout: '', stderr }) }));

beforeAll(async () => {
  const { SubnetId } = await smallLab();
  [{ AvailabilityZone }] = (await client().describeSubnets({ SubnetIds: [SubnetId] })).Subnets;
  InstanceId = await launch(SubnetId);
});
beforeEach(async () => {
  log.mockClear();
  ({ VolumeId } = await client().createVolume({ AvailabilityZone, Size: 1 }));
  await client().attachVolume({ VolumeId, InstanceId, Device: '/dev/xvdf' });
  world.lab = labOf({ tenants: { a: { slot: 1, nodes: { db: { disks: { data: { sizeGb: 1 } } } } } } });
  world.lab.manifest.instances['a/db'].id = InstanceId;
  world.lab.manifest.volumes = { [DISK]: { id: VolumeId, device: '/dev/xvdf' } };
  world.connect = answering(0);
});
afterEach(async () => {
  if ((await stateOfVolume()) === 'in-use') await client().detachVolume({ VolumeId, InstanceId });
});

test('a disk is detached once its node has let it go, and a second run dials nobody', async () => {
  await release();
  await release();
  expect([await stateOfVolume(), world.connect.mock.calls, log.mock.calls]).toEqual([
    'available',
    [['a/db']],
    [],
  ]);
});

test('a node that refuses keeps its disk', async () => {
  world.connect = answering(1, 'target is busy');
  await expect(release()).rejects.toThrow(/a\/db[^]*target is busy/);
  expect(await stateOfVolume()).toBe('in-use');
});

test('a node that does not answer cannot hold the run up', async () => {
  world.connect = () => Promise.reject(new SshError('a/db', 'timeout', 'no answer'));
  await release();
  expect([await stateOfVolume(), log.mock.calls]).toEqual([
    'available',
    [[expect.stringContaining('by force')]],
  ]);
});

test('a disk that somebody has moved to another instance is left there', async () => {
  world.lab.manifest.instances['a/db'].id = 'i-0123456789abcdef0';
  await expect(release()).rejects.toThrow(`attached to ${InstanceId}, which is not its node`);
  expect(await stateOfVolume()).toBe('in-use');
});
