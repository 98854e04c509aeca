import { runScript } from '../../../../lib/hosts/shell/script';
import { BALANCER_ADDRESS } from '../../../../lib/model/plan/addresses';
import { WINDOWS_ROOTS } from '../../../../lib/model/settings/systems';
import { squidCommands } from '../../../../lib/operations/configure/proxy';
import { bootGuestWithApt } from '../../../support/guest';
import { labOf, LAYOUTS, SERVERS } from '../../../support/plans';

const lab = labOf({
  ...LAYOUTS.privatelink,
  proxy: { allow: ['example.com'] },
  puppet: SERVERS.puppet,
  octopus: SERVERS.octopus,
  tenants: {
    in: { slot: 1, nodes: { n: {}, win: { os: 'windows' } } },
    out: { slot: 2, nodes: { n: { puppet: false, octopus: false } } },
  },
});
const PROXY = lab.manifest.plan.hosts.proxy.address;
const SITE = '192.0.2.1';
const [PUPPET, OCTOPUS] = ['puppet.example.com:8140', 'octopus.example.com:10943'];
/** Nothing listens at the site, so squid answers this to what it lets through. */
const PERMITTED = '503';
let guest;

beforeAll(async () => {
  guest = await bootGuestWithApt();
  await runScript(guest, 'run', [
    ...[PROXY, BALANCER_ADDRESS, SITE].map((each) => `ip address add ${each}/32 dev lo`),
    `echo ${SITE} example.com puppet.example.com octopus.example.com ${WINDOWS_ROOTS} >>/etc/hosts`,
    'echo nameserver 127.0.0.1 >/etc/resolv.conf',
    ...squidCommands(lab, []),
  ]);
}, 120_000);
afterAll(() => guest?.stop());

test.each([
  [PUPPET, 3128, '', '407'],
  [OCTOPUS, 3128, '', '407'],
  [PUPPET, 3128, 'out', '403'],
  [OCTOPUS, 3128, 'out', '403'],
  [PUPPET, 3128, 'in', PERMITTED],
  [PUPPET, 3129, '', PERMITTED],
  [OCTOPUS, 3130, '', PERMITTED],
  [OCTOPUS, 3129, '', '403'],
  ['example.com:443', 3129, 'in', '403'],
  ['example.com:443', 3128, 'out', PERMITTED],
])('CONNECT %s on port %i as "%s" gives %s', async (site, port, tenant, status) => {
  const login = tenant && `${tenant}:${lab.secrets.proxyPasswords[tenant]}@`;
  const curl = `curl -so /dev/null -m 20 -w '%{http_connect}' --interface ${BALANCER_ADDRESS} -x ${login}${PROXY}:${port} https://${site} || true`;
  expect((await runScript(guest, 'run', [curl])).trim()).toBe(status);
});

describe("Windows's root certificates", () => {
  const statusOf = async (url, from, login = '', proxy = PROXY) => {
    const curl = `curl -so /dev/null -m 20 -w '%{http_code}' --interface ${from} -x ${login}${proxy}:3128 ${url} || true`;
    return (await runScript(guest, 'run', [curl])).trim();
  };
  const ROOTS = `http://${WINDOWS_ROOTS}/authrootstl.cab`;

  test('need no password, unlike any other site, and are not on the list of a tenant with no Windows', async () => {
    expect([
      await statusOf(ROOTS, BALANCER_ADDRESS),
      await statusOf('http://example.com/', BALANCER_ADDRESS),
      await statusOf(ROOTS, BALANCER_ADDRESS, `out:${lab.secrets.proxyPasswords.out}@`),
    ]).toEqual([PERMITTED, '407', '403']);
  });

  test('where squid sees addresses, are free of it only for the nodes of a tenant with Windows', async () => {
    const tenants = {
      in: { slot: 1, nodes: { win: { os: 'windows' } } },
      out: { slot: 2, nodes: { n: {} } },
    };
    const direct = labOf({ proxy: { auth: true, allow: ['example.com'] }, tenants });
    const { address } = direct.manifest.plan.hosts.proxy;
    const [windows, linux] = ['in/nodes', 'out/nodes'].map((id) =>
      direct.manifest.plan.groups[id].cidr.replace(/0\/24$/, '9'),
    );
    await runScript(guest, 'run', [
      ...[address, windows, linux].map((each) => `ip address replace ${each}/32 dev lo`),
      ...squidCommands(direct, []),
    ]);
    expect([
      await statusOf(ROOTS, windows, '', address),
      await statusOf('http://example.com/', windows, '', address),
      await statusOf(ROOTS, linux, '', address),
    ]).toEqual([PERMITTED, '407', '407']);
  });
});
