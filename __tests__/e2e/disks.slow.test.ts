import { everything, makeProject, MINUTES, succeeds, useSandbox } from '../support/project';
import { createProfile, profileOn, profileTest, STS } from './parts/profile';
import { rebootTest } from './parts/reboot';

// One lab goes through the life of its disks, under its own IAM policy. Each test starts where the last one ended.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-pods');

const DB = 'shop/db';
const project = makeProject('disks', { confined: true });
const labWith = (db) => ({
  region: 'us-east-1',
  allowFrom: ['198.51.100.7'],
  dns: { firewall: false },
  tenants: { shop: { slot: 1, jumphosts: 1, allow: [STS], nodes: { db } } },
});
const run = (...args) => project.hoplab(...args, 'disks', '--yes');
const deploy = (db) => {
  project.write(labWith(db));
  return run('deploy');
};
const plan = () =>
  project.exec(['sh', '-c', 'terraform -chdir="$CDKTF_OUTPUT/stacks/disks_lab" plan -detailed-exitcode'], {
    asDeployer: true,
  });
const instanceId = () => project.lab().manifest.instances[DB].id;
const volumes = () => project.lab().manifest.volumes;
const onDb = (script) => project.on(DB, script).trim();
const sizeGb = (folder) => Number(onDb(`df --output=size --block-size=1G ${folder} | tail -n 1`));

const data = { sizeGb: 1, mount: '/srv/data' };
const first = {
  tags: { tier: 'db' },
  instanceProfile: 'disks-db',
  disks: { data, logs: { sizeGb: 1, mount: '/srv/logs' } },
};
const replaced = { ...first, bootCommands: ['touch /run/second-instance'] };
const edited = {
  ...replaced,
  instanceProfile: undefined,
  disks: { cache: { sizeGb: 1 }, data: { sizeGb: 3, mount: '/srv/moved' } },
};
let made;

test('a deploy mounts the disks, and leaves nothing to change', () => {
  createProfile(project, 'disks-db');
  succeeds(deploy(first));
  made = volumes();
  expect(onDb('echo precious >/srv/data/file; findmnt --noheadings --output FSTYPE /srv/data')).toBe('ext4');
  succeeds(plan());
});

profileTest(project, DB, 'disks-db');

rebootTest(project, DB, '/srv/data/file', 'precious');

test("a file survives the node's replacement", () => {
  const old = instanceId();
  onDb('echo unsynced >/srv/data/late');
  expect(succeeds(deploy(replaced)).output).not.toMatch(/loss of data/i);
  expect(instanceId()).not.toBe(old);
  expect(volumes()).toEqual(made);
  expect(onDb('ls /run/second-instance; cat /srv/data/file /srv/data/late')).toBe(
    '/run/second-instance\nprecious\nunsynced',
  );
});

test('a disk that a program uses is not taken away, and can be put back beside a new one', () => {
  onDb('systemd-run --unit=writer --working-directory=/srv/logs sleep infinity');
  const { status, output } = deploy({ ...replaced, disks: { data } });
  expect([status, output]).toEqual([1, expect.stringContaining('stop the programs that use /srv/logs')]);
  succeeds(deploy({ ...replaced, disks: { ...first.disks, cache: { sizeGb: 1 } } }));
  expect(volumes()).toEqual({ ...made, 'shop/db/cache': expect.anything() });
  onDb('mountpoint /srv/logs; systemctl stop writer');
});

test('on the same node, a disk and the profile leave, and a disk grows and moves', () => {
  const node = instanceId();
  project.write(labWith(edited));
  expect(project.hoplab('deploy', 'disks').output).toContain('not applied');
  expect(plan().output.replace(/[\s│]+/g, ' ')).toMatch(/LOSS OF DATA: .* on them: shop\/db\/logs /);
  expect(succeeds(deploy(edited)).output).toMatch(/loss of data[^]*shop\/db\/logs/i);
  expect(instanceId()).toBe(node);
  expect(volumes()).toEqual({ 'shop/db/data': made['shop/db/data'], 'shop/db/cache': expect.anything() });
  expect([onDb('cat /srv/moved/file'), sizeGb('/srv/moved')]).toEqual(['precious', 3]);
  expect(onDb('ls /dev/disk/hoplab; grep -c hoplab /etc/fstab; wipefs /dev/disk/hoplab/cache')).toBe(
    'cache\ndata\n1',
  );
  expect(profileOn(project, DB)).toContain('404');
  succeeds(plan());
});

test('a smaller disk is refused', () => {
  const { status, output } = deploy(replaced);
  expect([status, output]).toEqual([
    1,
    expect.stringContaining('shop/db/data has 3 GB, and a disk cannot shrink to 1'),
  ]);
  project.write(labWith(edited));
});

test('verify finds a disk that is not mounted, and configure mounts it', () => {
  onDb('umount /srv/moved');
  expect(project.verify().failures).toEqual([expect.stringMatching(/^shop\/db: disk data: .* not mounted/)]);
  succeeds(project.hoplab('configure', 'disks'));
  expect(onDb('cat /srv/moved/file')).toBe('precious');
});

test('a destroy leaves no volume', () => {
  expect(succeeds(run('destroy')).output).toMatch(/loss of data/i);
  expect(everything(project, 'disks')).toEqual([]);
  const [{ Volumes }] = project.aws(['ec2', 'describeVolumes']);
  expect(Volumes.map(({ VolumeId }) => VolumeId)).not.toContain(made['shop/db/data'].id);
});
