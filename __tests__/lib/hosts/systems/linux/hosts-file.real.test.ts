import { writeFileSync } from 'node:fs';
import { runScript } from '../../../../../lib/hosts/shell/script';
import { hostsFileCommand } from '../../../../../lib/hosts/systems/linux/hosts-file';
import { PROXY_PROFILE, proxyClientCommands } from '../../../../../lib/hosts/systems/linux/proxy-settings';
import { namedNodes } from '../../../../../lib/hosts/systems/node-names';
import { bootGuest } from '../../../../support/guest';
import { labOf } from '../../../../support/plans';

// The tests of this file are the life of one node, in order. Nothing listens at its proxy's address.
const [APP, DB, NEW_DB] = ['10.0.9.1', '10.0.9.2', '10.0.9.3'];
/** A name server that gives every name a public address of either family. */
const PUBLIC_DNS = `
import socket
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(('127.0.0.1', 53))
while True:
    query, client = server.recvfrom(512)
    kind = query[-4:-2]
    data = socket.inet_aton('192.0.2.9') if kind[1] == 1 else socket.inet_pton(socket.AF_INET6, '2001:db8::9')
    record = b'\\xc0\\x0c' + kind + bytes([0, 1, 0, 0, 0, 0, 0, len(data)]) + data
    server.sendto(query[:2] + bytes([129, 128, 0, 1, 0, 1, 0, 0, 0, 0]) + query[12:] + record, client)`;
let guest;

const run = async (...commands) => (await runScript(guest, 'run', commands)).trim();
const find = (database, name) => run(`getent ${database} ${name} | awk 'NR == 1 { print $1 }'`);

function setUpWith(addresses) {
  const nodes = Object.fromEntries(['web', ...Object.keys(addresses)].map((name) => [name, {}]));
  const lab = labOf({ tenants: { shop: { slot: 1, nodes } } });
  for (const name of Object.keys(addresses)) lab.manifest.instances[`shop/${name}`].address = addresses[name];
  return run(
    hostsFileCommand(namedNodes(lab.manifest, 'shop')),
    ...proxyClientCommands(lab, lab.manifest.plan.hosts['shop/web']),
  );
}

beforeAll(async () => {
  guest = await bootGuest((root) => writeFileSync(`${root}/opt/dns.py`, PUBLIC_DNS));
  await run(
    'systemctl mask --quiet --now systemd-resolved',
    'rm -f /etc/resolv.conf; echo nameserver 127.0.0.1 >/etc/resolv.conf',
    'systemd-run --quiet python3 /opt/dns.py',
    ...[APP, DB].map((address) => `ip address add ${address}/32 dev lo`),
    'systemd-run --quiet --unit site python3 -m http.server --directory /srv 8080',
    `await_port site ${APP} 8080; await_names db.shop`,
  );
}, 60_000);
afterAll(() => guest?.stop());

test('db.shop is a public host before set-up, and afterwards the node, in either family', async () => {
  const both = () => Promise.all([find('ahosts', 'db.shop'), find('hosts', 'db.shop')]);
  expect(await both()).toEqual([expect.stringMatching(/^(192\.0\.2\.9|2001:db8::9)$/), '2001:db8::9']);
  await setUpWith({ app: APP, db: DB });
  expect(await both()).toEqual([DB, `::ffff:${DB}`]);
  expect(await find('ahosts', 'db')).toBe(DB);
});

test('curl and Python call a neighbour directly by either name, and any other site through the proxy', async () => {
  const fetch = (name) =>
    run(
      `. ${PROXY_PROFILE}; url=http://${name}:8080/`,
      'curl -sfo /dev/null -m 5 $url && echo curl || true',
      `python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1], timeout=5)' $url && echo python || true`,
    );
  await run(`echo ${APP} other.shop >>/etc/hosts`);
  expect(await Promise.all(['app', 'db.shop', 'other.shop'].map(fetch))).toEqual([
    'curl\npython',
    'curl\npython',
    '',
  ]);
});

test("a replaced node's new address outlasts cloud-init's next boot, and a node that left is gone", async () => {
  await setUpWith({ db: NEW_DB });
  await run(
    "echo '{ manage_etc_hosts: true, datasource_list: [None] }' >/etc/cloud/cloud.cfg.d/99-test.cfg",
    'cloud-init single --name update_etc_hosts --frequency always >&2',
  );
  const hosts = await run('cat /etc/hosts');
  expect(hosts).toContain('manage_etc_hosts');
  expect(hosts).not.toContain('app');
  expect(await find('ahosts', 'db')).toBe(NEW_DB);
}, 30_000);
