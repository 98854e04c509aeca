import { expectOneProblem, labWith, MINIMAL, node, tenant } from '../helpers';

const N = 'tenants.a.nodes.n';
const windows = (keys = ''): string => node(`os: windows, ${keys}`);
const withUser = (user: string, os = 'windows'): string =>
  tenant(`user: ${user}, nodes: { n: { os: ${os} } }`);
const join = (keys: string): string =>
  tenant(`domainJoin: { domain: Corp.example, user: 'CORP\\me', password: { variable: P }, ${keys} }`);

test.each([
  [10, 50],
  [80, 80],
])("a Windows node takes only a larger disk from the lab's defaults (%i GB)", (labGb, diskGb) => {
  const lab = labWith(`defaults: { size: t4g.nano, image: debian-12, diskGb: ${labGb} }\n${windows()}`);
  expect(lab.tenants.a.nodes.n.machine).toEqual({
    size: 't3.medium',
    image: { preset: 'windows-2025' },
    diskGb,
  });
});

test("Windows's rules on user names do not bind a Linux tenant", () => {
  expect(labWith(withUser('guest', 'linux')).tenants.a.user).toBe('guest');
});

test.each(['size: i3en.large', 'size: t2.medium, image: ami-01234567'])(
  'a Windows node may have %s',
  (keys) => {
    expect(keys).toContain(labWith(windows(keys)).tenants.a.nodes.n.machine.size);
  },
);

test('reads a domain join', () => {
  expect(labWith(join('controllers: 192.0.2.1')).tenants.a.domainJoin).toEqual({
    domain: 'corp.example',
    controllers: ['192.0.2.1'],
    user: 'CORP\\me',
    password: { variable: 'P' },
  });
});

test.each([
  [windows('image: debian-13'), `${N}.image`, 'Linux image'],
  [windows('size: t4g.large'), `${N}.size`, 'Arm'],
  [windows('size: t2.medium'), `${N}.size`, 'UEFI'],
  [windows('size: m7i.metal-24xl, image: windows-2025'), `${N}.size`, 'UEFI'],
  [windows('diskGb: 29'), `${N}.diskGb`, '30 or more'],
  [windows('packages: git'), `${N}.packages`, 'Linux only'],
  [windows('bootCommands: [a, "</PowerShell>"]'), `${N}.bootCommands[1]`, 'user data'],
  [node('image: windows-2025'), `${N}.image`, 'os: windows'],
  [node('os: win, image: windows-2025'), `${N}.os`, 'windows'],
  ['defaults: { image: windows-2025 }', 'defaults.image', 'os: windows'],
  ['proxy: { image: windows-2025 }', 'proxy.image', 'run Linux'],
  [tenant('jumphosts: [{ image: windows-2025 }]'), 'tenants.a.jumphosts[0].image', 'run Linux'],
  [withUser('administrator'), 'tenants.a.user', 'belongs to Windows'],
  [withUser('u'.repeat(21)), 'tenants.a.user', 'at most 20'],
  [join('controllers: [dc.example]'), 'tenants.a.domainJoin.controllers[0]', 'IPv4'],
  [join('controllers: []'), 'tenants.a.domainJoin.controllers', '1 to 3'],
  [join('controllers: 192.0.2.1, ou: Lab'), 'tenants.a.domainJoin.ou', 'distinguished'],
])('refuses %s', (text, path, words) => {
  expectOneProblem(MINIMAL + text, path, words);
});
