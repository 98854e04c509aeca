import { squidConfig } from '../../../../lib/hosts/squid/config';
import { covers, hostNamesIn, withoutCovered } from '../../../../lib/model/plan/domains';
import { EXAMPLE, LAYOUTS, planOf } from '../../../support/plans';

const linesOf = (settings, start) =>
  squidConfig({ plan: planOf(settings) })
    .split('\n')
    .filter((line) => line.startsWith(start));

test.each([
  [{ cidr: '10.8.16.0/20' }, '10.8.16.2'],
  [{ proxy: { exit: 'ipv6' } }, '10.0.0.2'],
  [LAYOUTS.coreos, '10.0.0.2'],
  [LAYOUTS.privatelink, '100.64.255.2'],
])("squid asks its own VPC's resolver (%#)", (settings, resolver) => {
  expect(linesOf(settings, 'dns_nameservers')).toEqual([`dns_nameservers ${resolver}`]);
});

test('nothing is allowed without a tenant, a listed name and an outside address', () => {
  expect(linesOf({}, 'http_access')).toEqual([
    'http_access deny manager',
    'http_access deny CONNECT !connect_ports',
    'http_access deny !CONNECT !http_ports',
    'http_access allow slot1 slot1_mirrors !inside',
    'http_access allow slot1 slot1_sites !inside',
    'http_access allow slot2 slot2_mirrors !inside',
    'http_access allow slot2 slot2_sites !inside',
    'http_access deny all',
  ]);
});

test('the lab, loopback and instance metadata count as inside', () => {
  expect(linesOf({}, 'acl inside').map((line) => line.split(' ')[3])).toEqual(
    expect.arrayContaining(['10.0.0.0/16', '127.0.0.0/8', '169.254.0.0/16', 'fd00:ec2::/32']),
  );
});

test("a tenant is known by its own hosts' addresses, and its additions are its own", () => {
  const settings = {
    tenants: { ...EXAMPLE.tenants, org2: { slot: 2, allow: ['example.org', 'cdn.quay.io'] } },
  };
  expect(linesOf(settings, 'acl slot2 ')).toEqual([
    'acl slot2 src 10.0.4.12/32',
    'acl slot2 src 10.0.131.0/24',
  ]);
  const sites = (slot) => linesOf(settings, `acl slot${slot}_sites`).map((line) => line.split(' ').at(-1));
  expect([sites(1), sites(2)]).toEqual([
    ['.quay.io', 'example.com'],
    ['.quay.io', 'example.com', 'example.org'],
  ]);
});

test('with auth, a tenant must give its own name before anything is allowed to it', () => {
  const lines = squidConfig({ plan: planOf({ proxy: { auth: true } }) }).split('\n');
  expect(lines).toContain('acl slot1_user proxy_auth org1');
  expect(lines.find((line) => /^http_access \w+ slot1/.test(line))).toBe(
    'http_access deny slot1 !slot1_user',
  );
});

test('a leading dot covers the domain and its subdomains, and no look-alike', () => {
  expect(['a.io', 'x.a.io', '.x.a.io', 'ba.io'].map((name) => covers('.a.io', name))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(withoutCovered(['a.io', 'x.a.io', '.a.io', 'b.io', 'x.b.io', 'b.io'])).toEqual([
    '.a.io',
    'b.io',
    'x.b.io',
  ]);
});

test('only plain host names are taken from what a host reports', () => {
  const text =
    'https://u:p@Mirror.example.net/debian\tpriority:1\nquay.io:443\n.com\n# ami-1\nhttp://10.0.0.5/\nfile:/x\n"/etc/passwd"';
  expect(hostNamesIn(text)).toEqual(['mirror.example.net', 'quay.io']);
});
