// No image of the Red Hat family boots here: see `bootDnfGuest` for what stands in. The tests build on each other.
import { put, runScript } from '../../../../../lib/hosts/shell/script';
import { proxyUrl } from '../../../../../lib/hosts/squid/address';
import { linux } from '../../../../../lib/hosts/systems/linux';
import { installCommands } from '../../../../../lib/hosts/systems/linux/packages';
import { proxyClientCommands } from '../../../../../lib/hosts/systems/linux/proxy-settings';
import { systemCommands } from '../../../../../lib/hosts/systems/linux/set-up';
import { AGENT_RPM, TENTACLE_RPM } from '../../../../../lib/model/settings/rpm-sources';
import { explainingDenials } from '../../../../../lib/operations/configure/denials';
import { permitPackageServers } from '../../../../../lib/operations/configure/package-servers';
import { bootDnfGuest } from '../../../../support/dnf-guest';
import { labOf, SERVERS } from '../../../../support/plans';
import { logLineOf } from '../../../../support/squid';

const lab = labOf({
  puppet: SERVERS.puppet,
  octopus: SERVERS.octopus,
  proxy: { auth: true },
  tenants: {
    shop: {
      slot: 1,
      allow: ['rpm.example.net', 'wrong-name.example.net'],
      internalPorts: [9005],
      nodes: { app: {}, db: { image: 'rocky-9' } },
      rules: [
        { from: 'app', to: 'db', ports: [5432, '9000-9010'] },
        { from: 'app', to: 'db', ports: [8125], protocol: 'udp' },
        { from: 'db', to: 'app', ports: [8080] },
      ],
    },
  },
});
const { plan, instances } = lab.manifest;
const db = plan.hosts['shop/db'];
instances[db.id].address = '10.0.129.20';
const proxy = proxyUrl(lab, 'shop');
let guest;

const script = (...commands) => runScript(guest, 'run', commands);
const installed = async (name) => (await guest.exec(`rpm -q --qf '%{VERSION}' ${name}`)).stdout;
const install = (settings, byDefault = AGENT_RPM) =>
  script(...installCommands({ package: settings, proxyUrl: proxy }, byDefault));

beforeAll(async () => {
  guest = await bootDnfGuest(lab, db.id);
  await script(...proxyClientCommands(lab, db));
}, 180_000);

afterAll(() => guest?.stop());

describe("the image's own repositories", () => {
  test('are denied by squid until they are permitted, and the error names them', async () => {
    const work = () => linux.packages.install(guest, ['tree']);
    await expect(explainingDenials({ connect: async () => guest }, lab, db, work)).rejects.toThrow(
      'squid denied: mirrors.example.net',
    );
  });

  test("serve packages from the publisher's server, since no mirror in its list is permitted", async () => {
    const servers = await linux.packages.servers(guest);
    expect(servers).toEqual(['mirrors.example.net', 'origin.example.net']);
    await permitPackageServers(guest, 'shop', 'ami-rocky', servers);
    await linux.packages.install(guest, ['tree']);
    expect(await installed('tree')).toBe('1.0');
    expect(await logLineOf(guest, 'origin.example.net:443 shop HIER_DIRECT')).toContain('TCP_TUNNEL/200');
  });

  test('give no package that another key signed', async () => {
    await expect(linux.packages.install(guest, ['forged'])).rejects.toThrow('GPG check FAILED');
    expect(await installed('forged')).toContain('not installed');
  });

  test.each([
    [
      "Amazon Linux's variables",
      'https://al2023-repos-$awsregion-de612dc2.s3$dualstack.$awsregion.$awsdomain/core/$releasever',
      'al2023-repos-eu-west-1-de612dc2.s3.dualstack.eu-west-1.amazonaws.com',
    ],
    [
      "RHEL's word for the region",
      'https://rhui.REGION.aws.ce.redhat.com/pulp',
      'rhui.eu-west-1.aws.ce.redhat.com',
    ],
  ])('are named with %s filled in', async (_, url, host) => {
    const variables = { awsregion: 'eu-west-1', dualstack: '.dualstack', awsdomain: 'amazonaws.com' };
    const listed = await script(
      ...Object.entries(variables).map(([name, value]) => put(`/etc/dnf/vars/${name}`, `${value}\n`)),
      put('/etc/yum.repos.d/cloud.repo', `[cloud]\nmirrorlist=${url}\n`),
      // This guest has no instance data.
      'cloud-init() { [ "$*" = "query region" ] && echo eu-west-1; }',
      'list_mirrors; rm /etc/yum.repos.d/cloud.repo',
    );
    expect(listed.split('\n')).toContain(`https://${host}`);
  });
});

describe('an agent is not installed', () => {
  const own = { url: 'https://rpm.example.net/openvox8/el/$releasever/$basearch', signed: 'packages' };
  const keyUrl = 'https://rpm.example.net/GPG-KEY-openvox.pub';
  const stranger = 'https://rpm.example.net/stranger.key';

  test.each([
    ['if it is unsigned', 'unsigned', { ...own, keyUrl }, /is not signed/],
    [
      'if another key signed the index',
      'tentacle',
      { ...TENTACLE_RPM, keyUrl: stranger },
      /repomd.xml GPG signature/,
    ],
    [
      "from a server with another's certificate",
      'openvox-agent',
      { ...own, keyUrl, url: own.url.replace('rpm.', 'wrong-name.') },
      /certificate/,
    ],
  ])('%s', async (_, name, rpm, error) => {
    await expect(install({ package: name, rpm })).rejects.toThrow(error);
    expect(await installed(name)).toContain('not installed');
    // dnf keeps the key that it was given for an index.
    expect(await script('rm -rf /var/cache/dnf/hoplab-*; ls /etc/yum.repos.d')).toBe('distribution.repo\n');
  });
});

test("Puppet's agent comes from OpenVox's repository, in the newest version that fits by whole parts", async () => {
  await linux.setUpAgent(guest, {
    package: { package: 'puppet-agent', version: '8.1' },
    proxyUrl: proxy,
    certname: db.fqdn,
    settings: '[main]\n',
    caBundle: 'ca\n',
    csrAttributes: '{}\n',
    facts: '{}\n',
  });
  expect(await installed('openvox-agent')).toBe('8.1.2');
  expect(await script('cat /etc/puppetlabs/puppet/{puppet.conf,ssl/certs/ca.pem}')).toBe('[main]\nca\n');
});

test('a version that no repository has is refused with those on offer', async () => {
  await expect(install({ package: 'openvox-agent', version: '7', rpm: AGENT_RPM })).rejects.toThrow(
    /No version 7 of openvox-agent is on offer. There is: 8.1.0-1.el9/,
  );
});

test("the Tentacle comes from Octopus's repository, and runs", async () => {
  const spec = { package: { package: 'tentacle' }, proxyUrl: proxy, serverThumbprint: 'AB'.repeat(20) };
  expect((await linux.setUpTentacle(guest, spec)).thumbprint).toMatch(/^[0-9A-F]{40}$/);
  expect(await installed('tentacle')).toBe('8.3.0');
});

describe('firewalld', () => {
  const PERMITTED = '22/tcp 5432/tcp 9000-9010/tcp 8125/udp'.split(' ');
  const ports = async (...options) =>
    (await script(`firewall-cmd ${options.join(' ')} --list-ports`)).trim().split(' ').sort();
  const reaches = async (port) =>
    (await guest.exec(`ip netns exec app timeout 5 bash -c ': </dev/tcp/198.51.100.1/${port}'`)).code === 0;

  test('that comes with a package and starts later lets in what the Plan permits to this host, and no more', async () => {
    await script(
      'mv /usr/bin/firewall-cmd /srv',
      ...systemCommands(plan, db),
      // The layer stands in for the package.
      'dnf_install() { mv /srv/firewall-cmd /usr/bin; }; install_packages firewalld',
      'systemctl start firewalld',
      'ip netns add app; ip link add db type veth peer app netns app',
      'ip address add 198.51.100.1/30 dev db; ip link set db up',
      'ip -n app address add 198.51.100.2/30 dev app; ip -n app link set app up',
      ...[5432, 8080].map(
        (port) =>
          `systemd-run --quiet --unit p${port} systemd-socket-activate --accept --listen ${port} true; await_port p${port} 127.0.0.1 ${port}`,
      ),
    );
    expect(await ports()).toEqual([...PERMITTED].sort());
    expect([await reaches(5432), await reaches(8080)]).toEqual([true, false]);
  });

  test('that runs opens the port of a new rule, now and for later boots', async () => {
    const rule = plan.paths.find(({ port }) => port === 5432);
    await script(...systemCommands({ ...plan, paths: [...plan.paths, { ...rule, port: 8080 }] }, db));
    expect(await reaches(8080)).toBe(true);
    expect(await ports('--permanent')).toEqual([...PERMITTED, '8080/tcp'].sort());
  });
});
