import { parseEnvironment } from '../../../../../lib/environment';
import { expectOneProblem, labWith, MINIMAL, node, tenant } from '../../../environment/helpers';

const machine = { size: 't3.micro', image: { preset: 'debian-13' }, diskGb: 8 };

test('fills in every default', () => {
  expect(labWith(tenant('nodes: { n: }'))).toEqual({
    name: 'lab',
    admitRunner: false,
    aws: { ignoreTags: [] },
    dns: { firewall: true, allow: [] },
    protected: false,
    windowsConnection: 'winrm',
    region: 'us-east-1',
    cidr: '10.0.0.0/16',
    domain: 'lab.internal',
    zones: 2,
    allowFrom: ['198.51.100.7/32'],
    egress: 'proxy',
    entry: 'ipv4',
    tags: {},
    operatorKeys: [],
    s3: { buckets: [] },
    proxy: { machine, allow: [], presets: [], exit: 'ipv4', auth: false, connectPorts: [443] },
    tenants: {
      a: {
        slot: 1,
        hopsBefore: [],
        hopsAfter: [],
        existingNodes: {},
        rules: [],
        provision: [],
        checks: {},
        jumphosts: [{ machine }],
        allow: [],
        user: 'ansible',
        authorizedKeys: [],
        internalPorts: [],
        nodes: { n: { os: 'linux', machine, sshPort: 22, packages: [], bootCommands: [] } },
      },
    },
  });
});

test('the default size reaches every host, and the default image only nodes', () => {
  const { proxy, tenants } = labWith(
    `defaults: { size: t3.small, image: debian-12 }\n${tenant('jumphosts: [{}, { image: ami-12345678 }], nodes: { n: { diskGb: 20 } }')}`,
  );
  const small = { ...machine, size: 't3.small' };
  expect(proxy.machine).toEqual(small);
  expect(tenants.a.jumphosts).toEqual([
    { machine: small },
    { machine: { ...small, image: { id: 'ami-12345678' } } },
  ]);
  expect(tenants.a.nodes.n.machine).toEqual({ size: 't3.small', image: { preset: 'debian-12' }, diskGb: 20 });
});

test.each([
  ['cluster:', { cluster: {} }],
  ['tenants:', { tenants: {} }],
  ['zones: "3"', { zones: 3 }],
  ['domain: Corp.Example.', { domain: 'corp.example' }],
  ['tags: { version: 1.10, on: no }', { tags: { version: '1.10', on: 'no' } }],
  ['proxy: { auth: yes, connectPorts: 443 }', { proxy: { auth: true, connectPorts: [443] } }],
  ['proxy: { allow: [a.com, A.com.] }', { proxy: { allow: ['a.com'] } }],
  [
    'proxy: { image: { owner: 099720109477, name: x } }',
    { proxy: { machine: { image: { owner: '099720109477' } } } },
  ],
])('reads %s', (text, expected) => {
  expect(labWith(text)).toMatchObject(expected);
});

test('keeps a boot command of several lines as typed', () => {
  const command = 'echo "${HOME}" $(id) {{ é }}\n  true\n';
  expect(labWith(node(`bootCommands: [${JSON.stringify(command)}]`)).tenants.a.nodes.n.bootCommands).toEqual([
    command,
  ]);
});

test.each([
  ['cidr: 10.0.1.0/16', 'cidr', 'Write 10.0.0.0/16'],
  ['cidr: 10.0.0.0/21', 'cidr', '/16 to /20'],
  ['cidr: 10.0.0.0/8', 'cidr', '/16 to /20'],
  ['cidr: 169.254.0.0/16', 'cidr', 'AWS allows no VPC'],
  ['domain: a_b', 'domain', 'Not a domain'],
  ['zones: 4', 'zones', '1 to 3'],
  ['zones: [a]', 'zones[0]', 'availability zone'],
  ['egress: privatlink', 'egress', 'Did you mean "privatelink"'],
  ['entry: ip4', 'entry', 'Did you mean "ipv4"?'],
  ['tags: { Name: x }', 'tags.Name', 'reserved'],
  ['tags: { "AWS:x": x }', 'tags["AWS:x"]', 'reserved'],
  ['tags: { a: "x,y" }', 'tags.a', 'Use only letters'],
  [`tags: { a: ${'x'.repeat(257)} }`, 'tags.a', '256'],
  ['s3: { buckets: ["s3://b-1"] }', 's3.buckets[0]', 'without s3://'],
  ['cluster: { context: "TfToken[1]" }', 'cluster.context', 'TfToken['],
  ['proxy: { auth: maybe }', 'proxy.auth', 'true or false'],
  ['proxy: { connectPorts: [] }', 'proxy.connectPorts', 'a list of 1 to'],
  ['defaults: { size: big }', 'defaults.size', 'instance type'],
  ['defaults: { diskGb: 4 }', 'defaults.diskGb', 'from 8'],
  ['defaults: { image: debain-13 }', 'defaults.image', 'Did you mean "debian-13"?'],
  ['defaults: { image: ami-1 }', 'defaults.image', 'hex digits'],
  ['defaults: { image: { owner: self } }', 'defaults.image.name', 'required'],
  ['defaults: { image: { owner: me, name: x } }', 'defaults.image.owner', '12-digit'],
  ['defaults: { image: { owner: self, name: "TfToken[" } }', 'defaults.image.name', 'TfToken['],
  ['tenants: { a--b: { slot: 1 } }', 'tenants.a--b', '"a-b"'],
  ['tenants: { a: { slot: 51 } }', 'tenants.a.slot', '1 to 50'],
  ['tenants: { a: { slot: 010 } }', 'tenants.a.slot', 'leading zero'],
  [tenant('jumphosts: 17'), 'tenants.a.jumphosts', '1 to 16'],
  [tenant('jumphosts: []'), 'tenants.a.jumphosts', '1 to 16'],
  [tenant('user: root'), 'tenants.a.user', 'belongs to the system'],
  [tenant('user: 1st'), 'tenants.a.user', 'Not a user name'],
  [tenant('nodes: { hop2: }'), 'tenants.a.nodes.hop2', 'jumphosts'],
  [node('os: windos'), 'tenants.a.nodes.n.os', 'Did you mean "windows"?'],
  [node('sshPort: 65536'), 'tenants.a.nodes.n.sshPort', '65535'],
  [node('packages: [-y]'), 'tenants.a.nodes.n.packages[0]', 'package'],
  [node('bootCommands: ["a\\0"]'), 'tenants.a.nodes.n.bootCommands[0]', 'NUL'],
  [node('bootCommands: ["TfToken[1]"]'), 'tenants.a.nodes.n.bootCommands[0]', 'TfToken['],
  [node('bootCommands: [echo a: b]'), 'tenants.a.nodes.n.bootCommands[0]', 'in quotes'],
])('refuses %s', (text, path, words) => {
  expectOneProblem(MINIMAL + text, path, words);
});

test.each([
  ['[]', 'allowFrom', 'Nobody could reach'],
  ['["2001:db8::/32"]', 'allowFrom', 'come from IPv4 addresses'],
  ['[198.51.100.7/24]', 'allowFrom[0]', '198.51.100.0/24'],
  ['[198.51.100.7/0]', 'allowFrom[0]', '198.51.100.7/32'],
  ['[0.0.0.0]', 'allowFrom[0]', 'exactly 0.0.0.0/0'],
  ['198.051.100.7', 'allowFrom', 'Not an IPv4 range'],
])('refuses allowFrom: %s', (value, path, words) => {
  expectOneProblem(`region: us-east-1\nallowFrom: ${value}`, path, words);
});

test('suggests a region, and accepts one that it does not list', () => {
  expectOneProblem(MINIMAL.replace('east', 'est'), 'region', 'Did you mean "us-east-1"?');
  expect(parseEnvironment('lab', MINIMAL.replace('us-east-1', 'ap-southeast-7')).region).toBe(
    'ap-southeast-7',
  );
});
