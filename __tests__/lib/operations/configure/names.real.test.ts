import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { put, runScript } from '../../../../lib/hosts/shell/script';
import { systemCommands } from '../../../../lib/hosts/systems/linux/set-up';
import { squidCommands } from '../../../../lib/operations/configure/proxy';
import { lookUp } from '../../../../lib/operations/verify/look-up';
import { CDN_TTL, IPV4_ALIAS, SITES } from '../../../../sandbox/addresses';
import { useResolver } from '../../../../sandbox/daemon/guest-files';
import { bootGuestWithApt } from '../../../support/guest';
import { labOf } from '../../../support/plans';

// The tests of this file are the life of one host with systemd-resolved, in order.
jest.setTimeout(60_000);
const lab = labOf();
const { plan } = lab.manifest;
const [RESOLVER, SITE, COMPANY_NAME] = ['10.0.0.2', SITES[IPV4_ALIAS], 'puppet.corp.local'];
const [PROXY, CLIENT] = [plan.hosts.proxy.address, plan.hosts['org1/hop1'].address];
const OUTLIVE_TARGET = `sleep ${CDN_TTL.target + 1}`;
let guest, nameServer;

const script = (...commands) => runScript(guest, 'run', commands);
const setUp = (...then) => script(...systemCommands(plan, plan.hosts['org1/web1']), ...then);
const find = (name) => lookUp(guest, name, 'ipv4');
/** `getent hosts` asks for AAAA, and then for A. */
const ASK = `getent hosts ${IPV4_ALIAS} >/dev/null && echo found || echo lost`;
const askTwice = () => script(ASK, OUTLIVE_TARGET, ASK);
const settings = () =>
  script('readlink /etc/resolv.conf || cat /etc/resolv.conf; grep ^hosts: /etc/nsswitch.conf');

beforeAll(async () => {
  guest = await bootGuestWithApt((root) => useResolver(root, RESOLVER));
  await script(
    'ip link add ens5 up type veth peer name far; ip link set far up; ip address add 10.0.0.9/24 dev ens5',
    ...[RESOLVER, PROXY, CLIENT, SITE].map((address) => `ip address add ${address}/32 dev lo`),
    `systemd-run --quiet python3 -m http.server --directory /srv --bind ${SITE} 80`,
  );
  const program = [process.execPath, '--import=tsx', join(__dirname, 'vpc-resolver.ts')];
  const listed = ['example.com', IPV4_ALIAS, COMPANY_NAME];
  nameServer = spawn('nsenter', [`--target=${guest.pid}`, '--net', ...program, RESOLVER, ...listed]);
  await once(nameServer.stdout, 'data', { signal: AbortSignal.timeout(30_000) });
  await script('await_names example.com', ...squidCommands(lab, []));
}, 120_000);

afterAll(() => {
  nameServer?.kill();
  return guest?.stop();
});

test("squid reaches an alias again once its target's address has expired, whatever resolv.conf says", async () => {
  const fetch = `curl -so /dev/null -m 20 -w '%{http_code} ' --interface ${CLIENT} -x ${PROXY}:3128 http://${IPV4_ALIAS}`;
  // squid itself keeps an address for at least a minute.
  expect(await script(fetch, OUTLIVE_TARGET, 'systemctl restart squid', fetch)).toBe('200 200 ');
});

test('as the image comes, a host loses such an alias and finds nothing under .local', async () => {
  expect([await askTwice(), await find(COMPANY_NAME)]).toEqual([expect.stringMatching(/lost\n$/), undefined]);
});

test('after set-up it finds both, and still no unlisted name', async () => {
  await setUp();
  expect(await askTwice()).toBe('found\nfound\n');
  const found = await Promise.all([IPV4_ALIAS, COMPANY_NAME, 'example.org'].map(find));
  expect(found).toEqual([SITE, '172.16.0.10', undefined]);
  expect(Number(await script(`await_names ${IPV4_ALIAS}; echo $SECONDS`))).toBeLessThan(10);
});

test('a second set-up and a restart of systemd-resolved change nothing', async () => {
  const before = await settings();
  await setUp('systemctl restart systemd-resolved', 'await_names example.com');
  expect(await settings()).toBe(before);
  expect(await find(COMPANY_NAME)).toBe('172.16.0.10');
});

test.each([
  ['files myhostname resolve [!UNAVAIL=return] dns', 'files myhostname dns'],
  ['files resolve', 'files dns'],
  ['files dns', 'files dns'],
])('"hosts: %s" becomes "%s"', async (before, after) => {
  await script(`sed -i 's/^hosts:.*/hosts: ${before}/' /etc/nsswitch.conf`);
  expect(await setUp('grep ^hosts: /etc/nsswitch.conf')).toBe(`hosts: ${after}\n`);
});

test("an image's own name servers stay, and an image without systemd-resolved is left alone", async () => {
  await script(put('/etc/resolv.conf', 'nameserver 127.0.0.1\n'));
  expect(await setUp('cat /etc/resolv.conf')).toBe('nameserver 127.0.0.1\n');
  await script(
    'systemctl mask --quiet --now systemd-resolved',
    put('/etc/resolv.conf', 'nameserver 127.0.0.53\n'),
    "sed -i 's/^hosts:.*/hosts: files resolve dns/' /etc/nsswitch.conf",
  );
  await setUp();
  expect(await settings()).toBe('nameserver 127.0.0.53\nhosts: files resolve dns\n');
});
