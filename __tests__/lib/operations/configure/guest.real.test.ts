import { put, runScript } from '../../../../lib/hosts/shell/script';
import { accountCommands } from '../../../../lib/hosts/systems/linux/accounts';
import { squidCommands } from '../../../../lib/operations/configure/proxy';
import { METADATA_ADDRESS } from '../../../../sandbox/addresses';
import { useMetadataService } from '../../../../sandbox/daemon/guest-files';
import { bootGuestWithApt } from '../../../support/guest';
import { labOf } from '../../../support/plans';

jest.setTimeout(60_000);
let guest;
const script = (...commands) => runScript(guest, 'run', commands);

beforeAll(async () => {
  guest = await bootGuestWithApt(useMetadataService);
  await script('ssh-keygen -A; systemctl reset-failed ssh; systemctl restart ssh');
}, 120_000);

afterAll(() => guest?.stop());

test("cloud-init has one source that dials, and that knows only the sandbox's metadata address", async () => {
  const program = `from cloudinit import sources, stages
init = stages.Init()
for needs in (["FILESYSTEM"], ["FILESYSTEM", "NETWORK"]):
    for kind in sources.list_sources(init.cfg["datasource_list"], needs, ["cloudinit.sources"]):
        print(kind.dsname, getattr(kind(init.cfg, init.distro, init.paths), "metadata_urls", []))`;
  expect(await script(`python3 -c '${program}'`)).toBe(`Ec2 ['http://${METADATA_ADDRESS}']\nNone []\n`);
});

describe("sshd's settings", () => {
  const lab = labOf();
  // Its keys are made up, so the guest keeps its own.
  const setUp = () =>
    script(
      ...accountCommands(lab, lab.manifest.plan.hosts['org1/hop5']).filter((line) => !/ssh_host_/.test(line)),
    );
  beforeAll(() => script('cp -a /etc/ssh /srv/ssh'));
  afterEach(() => script('rm -r /etc/ssh; cp -a /srv/ssh /etc/ssh'));

  test('take effect on an image that has only limits of its own', async () => {
    await script('echo ClientAliveInterval 300 >/etc/ssh/sshd_config.d/00-a.conf');
    await setUp();
    expect(await script('sshd -T -C user=jump,host=a,addr=10.0.0.1')).toContain('maxsessions 0\n');
  });

  test.each([
    ['reads no sshd_config.d', 'sed -i /^Include/d /etc/ssh/sshd_config', 'authorizedkeysfile'],
    ['sets one earlier', 'echo PermitRootLogin yes >/etc/ssh/sshd_config.d/00-a.conf', 'permitrootlogin no'],
    [
      'frees the jump account',
      "printf 'Match User jump\\nPermitOpen any\\n' >/etc/ssh/sshd_config.d/00-a.conf",
      'permitopen 10.0.',
    ],
  ])('stop set-up on an image that %s', async (_, change, setting) => {
    await script(change);
    await expect(setUp()).rejects.toThrow(new RegExp(`sshd ignores[^]*${setting}[^]*Remedy`));
  });
});

test("an install waits for another program that holds apt's lists", async () => {
  const hold = `import fcntl, time; f = open("/var/lib/apt/lists/lock", "w"); fcntl.lockf(f, fcntl.LOCK_EX); open("/run/held", "w"); time.sleep(7)`;
  const output = await script(
    `systemd-run --quiet python3 -c '${hold}'; until [ -e /run/held ]; do sleep 0.1; done`,
    'install_packages tree >/dev/null; command -v tree',
  );
  expect(output).toBe('/usr/bin/tree\n');
});

test('unattended-upgrades upgrades other packages on the proxy, but not squid', async () => {
  const build = (name, version) =>
    `mkdir -p /srv/p/DEBIAN; printf 'Package: ${name}\\nVersion: ${version}\\nArchitecture: all\\nMaintainer: none\\nDescription: empty\\n' >/srv/p/DEBIAN/control; dpkg-deb -b /srv/p /srv/repo/${name}_${version}.deb >/dev/null`;
  const names = ['squid', 'other'];
  const versions = await script(
    'mkdir /srv/repo; cd /srv/repo',
    ...names.flatMap((name) => [build(name, 1), build(name, 2)]),
    'dpkg -i ./*_1.deb >/dev/null',
    'for deb in *_2.deb; do dpkg-deb -f $deb; printf "Filename: ./$deb\\nSize: %s\\nSHA256: %.64s\\n\\n" $(stat -c %s $deb) "$(sha256sum $deb)"; done >Packages',
    'echo "deb [trusted=yes] copy:/srv/repo ./" >/etc/apt/sources.list; apt_update',
    put('/etc/apt/apt.conf.d/70all', 'Unattended-Upgrade::Origins-Pattern { "origin=*"; };\n'),
    ...squidCommands(labOf(), []).filter((line) => line.startsWith('spare_from_upgrades')),
    'unattended-upgrade >&2; dpkg-query -W squid other',
  );
  expect(versions).toBe('other\t2\nsquid\t1\n');
});
