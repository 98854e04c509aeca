import { squidCommands } from '../../../lib/configure/proxy';
import { runScript } from '../../../lib/configure/script';
import { BALANCER_ADDRESS } from '../../../lib/plan/addresses';
import { bootGuestWithApt } from '../../support/guest';
import { labOf, LAYOUTS, SERVERS } from '../../support/plans';

const lab = labOf({
  ...LAYOUTS.privatelink,
  proxy: { allow: ['example.com'] },
  puppet: SERVERS.puppet,
  octopus: SERVERS.octopus,
  tenants: {
    in: { slot: 1, nodes: { n: {} } },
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
    `echo ${SITE} example.com puppet.example.com octopus.example.com >>/etc/hosts`,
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
