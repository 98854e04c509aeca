import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linuxDisks } from '../../../../lib/hosts/systems/linux/disks';
import { setUpDisks } from '../../../../lib/operations/configure/disks';
import { diskChecks } from '../../../../lib/operations/verify/disk-checks';
import { useFstab } from '../../../../sandbox/daemon/guest-files';
import { GuestVolumes } from '../../../../sandbox/daemon/volumes';
import { run, waitFor } from '../../../../sandbox/run';
import { useAwsApi } from '../../../support/aws-api';
import { scratchFolder } from '../../../support/folders';
import { bootGuest } from '../../../support/guest';
import { labOf } from '../../../support/plans';
import { client, tagged } from '../sweep/support';

// The tests of this file are the life of one node's disks, in order. They are loop devices, and their tags are in moto.
useAwsApi();
const folder = scratchFolder();
const DB = 'a/db';
const volumes = {};
let guest, devices;

async function boot(prepare = () => undefined) {
  guest = await bootGuest(prepare, [`--bind=${devices.folder}:/dev/disk`]);
}
beforeAll(async () => {
  mkdirSync(join(folder, 'images'));
  devices = new GuestVolumes(join(folder, 'devices'), join(folder, 'images'));
  await boot();
});
afterAll(async () => {
  await guest?.stop();
  await devices.follow([]);
});

async function sh(script) {
  const { code, stdout, stderr } = await guest.exec(`set -e; ${script}`);
  if (code !== 0) throw new Error(stderr);
  return stdout.trim();
}

/** Does what Terraform and AWS would, and returns the lab. */
async function attach(disks) {
  for (const name of Object.keys(disks)) {
    const input = {
      AvailabilityZone: 'us-east-1a',
      Size: 1,
      ...tagged('volume', [{ Key: 'hoplab:blank', Value: 'true' }]),
    };
    volumes[`${DB}/${name}`] ??= { id: (await client().createVolume(input)).VolumeId, device: '/dev/xvdf' };
  }
  await devices.follow(
    Object.entries(disks).map(([name, { sizeGb }]) => ({ id: volumeOf(name).id, sizeGb })),
  );
  const lab = labOf({ tenants: { a: { slot: 1, nodes: { db: { disks } } } } });
  return { ...lab, manifest: { ...lab.manifest, volumes } };
}
const volumeOf = (name) => volumes[`${DB}/${name}`];
const linkOf = (name) =>
  `/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${volumeOf(name).id.replace('-', '')}`;

async function setUp(disks) {
  const lab = await attach(disks);
  await setUpDisks(lab, lab.manifest.plan.hosts[DB], guest);
}

async function failures(disks) {
  const { manifest } = await attach(disks);
  const checks = Object.values(diskChecks(manifest, manifest.plan.hosts[DB], guest));
  return (await Promise.all(checks.map((check) => check()))).flatMap(({ status, detail }) =>
    status === 'passed' ? [] : detail,
  );
}

const at = (mount?, sizeGb = 1) => ({ sizeGb, mount });
const BOTH = { data: at('/srv/data'), logs: at('/srv/logs') };

test('new disks are formatted and mounted by UUID, and a second run changes nothing', async () => {
  await setUp(BOTH);
  await sh('echo precious >/srv/data/file; echo lines >/srv/logs/file');
  const fstab = await sh('cat /etc/fstab');
  expect(fstab).toContain(
    `UUID=${await sh(`blkid -p -o value -s UUID ${linkOf('data')}`)} /srv/data ext4 nofail,`,
  );
  await setUp(BOTH);
  expect(await sh('cat /etc/fstab /srv/data/file')).toBe(`${fstab}\nprecious`);
  expect(await failures(BOTH)).toEqual([]);
});

test('a new file system has no feature that the e2fsprogs of an older image would refuse', async () => {
  const features = await sh(`dumpe2fs -h ${linkOf('data')} | grep '^Filesystem features'`);
  expect(features).toMatch(/has_journal .*resize_inode .*extent 64bit .*metadata_csum/);
  expect(features).not.toContain('orphan_file');
});

test('a boot mounts and links the disks from what set-up wrote, with no hoplab', async () => {
  const paths = ['/etc/fstab', '/etc/tmpfiles.d/hoplab-disks.conf'];
  const texts = await Promise.all(paths.map((path) => sh(`cat ${path}`)));
  await guest.stop();
  rmSync(join(devices.folder, 'hoplab'), { recursive: true });
  await boot((root) => {
    useFstab(root);
    for (const { mount } of Object.values(BOTH)) mkdirSync(root + mount);
    paths.forEach((path, index) => writeFileSync(root + path, `${texts[index]}\n`));
  });
  expect(await failures(BOTH)).toEqual([]);
  expect(await sh('cat /srv/data/file')).toBe('precious');
});

test('a new node finds the files, whatever numbers its devices get', async () => {
  await guest.stop();
  await devices.follow([]);
  await boot();
  await setUp({ logs: BOTH.logs, data: BOTH.data });
  expect(await sh('cat /srv/data/file /srv/logs/file')).toBe('precious\nlines');
});

test('two disks swap their places, and one of them grows', async () => {
  await setUp({ data: at('/srv/logs', 2), logs: at('/srv/data') });
  expect(await sh('cat /srv/logs/file; df --output=size -B1G /srv/logs | tail -n 1 | tr -d " "')).toBe(
    'precious\n2',
  );
  BOTH.data.sizeGb = 2;
  await setUp(BOTH);
});

test('a disk does not move to where it would hide files, and stays where it was', async () => {
  await sh('mkdir -p /opt/app/deep; touch /opt/app/deep/own');
  await expect(setUp({ ...BOTH, data: at('/opt/app', 2) })).rejects.toThrow(
    /would hide .* \/opt\/app\/deep\/own/,
  );
  expect(await failures(BOTH)).toEqual([]);
});

test.each([
  ['umount /srv/data', 'is not mounted at /srv/data', 'true'],
  ['umount /srv/data; mount -t tmpfs none /srv/data', 'is not mounted at /srv/data', 'umount /srv/data'],
  ['mount -o remount,ro /srv/data', 'is read-only', 'umount /srv/data'],
  ['sed -i /srv.data/d /etc/fstab', 'a reboot would not mount it', 'true'],
  ['rm /dev/disk/hoplab/data', 'does not lead to the volume', 'true'],
])('verify notices "%s", and set-up mends it', async (fault, words, undo) => {
  await sh(fault);
  expect(await failures(BOTH)).toEqual([expect.stringContaining(words)]);
  await sh(undo);
  await setUp(BOTH);
  expect(await failures(BOTH)).toEqual([]);
});

test('a disk that is in use is not released, and one that is idle leaves no trace', async () => {
  const release = () => linuxDisks.release(guest, { name: 'logs', volume: volumeOf('logs') });
  await sh('systemd-run --service-type=exec --unit=writer --working-directory=/srv/logs sleep infinity');
  await expect(release()).rejects.toThrow('stop the programs that use /srv/logs');
  await sh('systemctl stop writer; mount /dev/disk/hoplab/logs /mnt');
  await expect(release()).rejects.toThrow('still in use at /mnt');
  await sh('umount /mnt');
  await release();
  expect(await sh('cat /etc/fstab /proc/mounts /etc/tmpfiles.d/hoplab-*; ls /dev/disk/hoplab')).not.toContain(
    'logs',
  );
});

test('a disk whose file system is damaged is never formatted again', async () => {
  await sh(`wipefs --all --quiet ${linkOf('logs')}`);
  await expect(setUp(BOTH)).rejects.toThrow('The disk logs has no file system to mount');
  await sh(`e2fsck -y ${linkOf('logs')} >/dev/null 2>&1 || true`);
  await setUp(BOTH);
  expect(await sh('cat /srv/logs/file')).toBe('lines');
});

test("a raw disk has a path, and a program's own bytes on it are not formatted away", async () => {
  await setUp({ data: BOTH.data, raw: at() });
  await sh('printf own-format >/dev/disk/hoplab/raw');
  await expect(setUp({ data: BOTH.data, raw: at('/srv/raw') })).rejects.toThrow('does not format it');
  expect(await sh(`head -c 10 ${linkOf('raw')}`)).toBe('own-format');
});

test('a disk that AWS calls blank is not formatted if something is on it', async () => {
  await attach({ data: BOTH.data, swap: at() });
  await sh(`mkswap --quiet ${linkOf('swap')}`);
  await expect(setUp({ data: BOTH.data, swap: at('/srv/swap') })).rejects.toThrow('It may hold data (swap)');
});

test('on Xen a disk is found by its device name, and the wait for a missing one ends', async () => {
  await attach({ data: BOTH.data, xen: at() });
  const disk = { name: 'xen', volume: volumeOf('xen'), isBlank: true, ...at('/srv/xen') };
  await sh(`cp -a "$(realpath ${linkOf('xen')})" /dev/hidden; rm ${linkOf('xen')}`);
  await expect(linuxDisks.setUp(guest, [disk], 0)).rejects.toThrow('has not appeared with 1 GB');
  await sh('mv /dev/hidden /dev/xvdf');
  await linuxDisks.setUp(guest, [disk], 0);
  expect(await sh('findmnt --noheadings --output SOURCE /srv/xen; umount /srv/xen')).toBe('/dev/xvdf');
});

test('the loop devices are freed once their volumes are detached', async () => {
  const loops = async () =>
    (await run('losetup', ['--list'])).split('\n').filter((line) => line.includes(folder));
  expect(await loops()).toHaveLength(2);
  await devices.follow([]);
  await waitFor('the kernel to free them', 5000, async () => (await loops()).length === 0);
});
