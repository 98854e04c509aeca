import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encoded, put, runScript } from '../../../../lib/hosts/shell/script';
import { systemOf } from '../../../../lib/hosts/systems';
import { IGNITION_KEYS_FILE, ignitionConfig } from '../../../../lib/hosts/systems/coreos/ignition';
import { accountCommands } from '../../../../lib/hosts/systems/linux/accounts';
import { packageServersOf } from '../../../../lib/hosts/systems/linux/packages';
import { keyIds } from '../../../../lib/model/plan/names';
import { permitPackageServers } from '../../../../lib/operations/configure/package-servers';
import { squidCommands } from '../../../../lib/operations/configure/proxy';
import { imageMounts, makeCoreOs } from '../../../../sandbox/coreos/disk';
import { bootGuest, GUEST_ROOT } from '../../../support/guest';
import { labOf } from '../../../support/plans';
import { logLineOf } from '../../../support/squid';

const folder = mkdtempSync(join(tmpdir(), 'hoplab-coreos-'));
const labWith = (proxy = {}) =>
  labOf({ proxy: { image: 'fedora-coreos', auth: true, allow: ['example.com'], ...proxy } });
const lab = labWith();
const { plan } = lab.manifest;
const host = plan.hosts.proxy;
const CLIENT = plan.hosts['org1/hop1'].address;
const SITE = '192.0.2.1';
let guest;

function newKey(name) {
  const file = join(folder, name);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return { secret: readFileSync(file, 'utf8'), open: readFileSync(`${file}.pub`, 'utf8') };
}
const [operator, firstBoot, lasting] = ['operator', 'first', 'lasting'].map(newKey);

const script = (...commands) => runScript(guest, 'run', commands);
const squidPid = () => script('pgrep -x squid');
/** Nothing listens at the site, so 503 means that squid permitted it. */
const ask = (site, login = `org1:${lab.secrets.proxyPasswords.org1}`) =>
  script(
    `curl -so /dev/null -w '%{http_code}' --interface ${CLIENT} -x http://${login}@${host.address}:3128 ${site}`,
  );
const logIn = (hostKey) =>
  script(
    put('/root/key', operator.secret, '600'),
    put('/root/known', `localhost ${hostKey.open}`),
    'ssh -i /root/key -o BatchMode=yes -o UserKnownHostsFile=/root/known hoplab@localhost sudo -n id -un',
  );

beforeAll(async () => {
  const config = ignitionConfig(host, {
    operatorPublic: operator.open,
    firstBootPublic: firstBoot.open,
    firstBootPrivateBase64: encoded(firstBoot.secret),
  });
  guest = await bootGuest(
    (root) => makeCoreOs(root, JSON.stringify(config), GUEST_ROOT),
    imageMounts(GUEST_ROOT),
  );
  await script(
    ...[host.address, CLIENT, SITE].map((address) => `ip address add ${address}/32 dev lo`),
    `echo ${SITE} example.com example.org deb.example.net >>/etc/hosts`,
    'echo nameserver 127.0.0.1 >/etc/resolv.conf',
  );
});

afterAll(async () => {
  await guest?.stop();
  rmSync(folder, { recursive: true });
});

test('the stand-in lacks what CoreOS lacks', async () => {
  const { stdout } = await guest.exec('command -v apt-get python3 squid; getent group proxy');
  expect(stdout).toBe('');
  expect(await packageServersOf(guest)).toEqual([]);
});

test('the operator gets in by the first-boot key, and after the set-up by the lasting one', async () => {
  expect(await systemOf(host).bootFailure(guest, 1000)).toBeUndefined();
  expect(await logIn(firstBoot)).toBe('root\n');
  lab.secrets.privateKeys[keyIds.host('proxy')] = lasting.secret;
  lab.manifest.publicKeys[keyIds.host('proxy')] = lasting.open;
  await script(...accountCommands(lab, host, IGNITION_KEYS_FILE), 'await_port ssh 127.0.0.1 22');
  expect(await logIn(lasting)).toBe('root\n');
});

test('squid in the container keeps to its list and its passwords, and logs to the host', async () => {
  await script(...squidCommands(lab, []));
  expect(await ask('example.com')).toBe('503');
  expect(await ask('example.org')).toBe('403');
  expect(await ask('example.com', 'org1:wrong')).toBe('407');
  expect(await logLineOf(guest, 'example.org')).toMatch(/TCP_DENIED\w*\/403.*example.org/);
  expect(await script(`stat -c '%a %u %g' /etc/squid/passwords`)).toBe('640 0 13\n');
});

test('new settings and mirrors reach the running squid', async () => {
  const before = await squidPid();
  await script(...squidCommands(labWith({ allow: ['example.org'] }), []));
  expect([await ask('example.org'), await ask('deb.example.net')]).toEqual(['503', '403']);
  await permitPackageServers(guest, 'org1', 'ami-2', ['deb.example.net']);
  expect(await ask('deb.example.net')).toBe('503');
  expect(await squidPid()).toBe(before);
});

test('the logs are rotated', async () => {
  await script('systemctl start squid-rotate', 'until [ -f /var/log/squid/access.log ]; do sleep 0.1; done');
  await ask('example.com');
  await logLineOf(guest, 'example.com');
  expect(await script('wc -l </var/log/squid/access.log')).toBe('1\n');
});

test('an image that cannot be pulled leaves squid serving, and another image restarts it', async () => {
  const before = await squidPid();
  const setUp = (container) => script(...squidCommands(labWith({ container }), []));
  await expect(setUp('quay.io/no/squid:1')).rejects.toThrow('quay.io/no/squid:1');
  expect(await squidPid()).toBe(before);
  await setUp('docker.io/ubuntu/squid:latest');
  expect(await squidPid()).not.toBe(before);
  expect(await ask('example.com')).toBe('503');
});

test('the stand-in for podman refuses an unlabelled mount and an unknown command', async () => {
  await expect(script('podman run --volume=/etc:/etc image')).rejects.toThrow('SELinux');
  await expect(script('podman ps')).rejects.toThrow('does not know: ps');
});

test('a boot with no user data is a failure', async () => {
  await script('sed -i s/true/false/ /etc/.ignition-result.json');
  expect(await systemOf(host).bootFailure(guest, 1000)).toBe('Ignition has applied no user data');
});
