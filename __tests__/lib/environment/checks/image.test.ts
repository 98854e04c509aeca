import { expectOneProblem, labWith, MINIMAL, node, problemsIn, tenant } from '../helpers';

const agent = (rpm) =>
  `puppet: { server: puppet.example.com, agent: { rpm: { keyUrl: 'https://example.com/key', ${rpm} } } }`;

test.each([
  ['proxy: { image: rocky-9 }', 'proxy.image', 'Only nodes and hops can run rocky-9'],
  ['proxy: { image: amazon-linux-2023 }', 'proxy.image', 'use a Debian or Ubuntu image'],
  [
    'egress: disconnected\nregistry: { image: alma-9 }',
    'registry.image',
    'Only nodes and hops can run alma-9',
  ],
  [node('image: rhel-9, diskGb: 9'), 'tenants.a.nodes.n.diskGb', 'at least 10 GB'],
  [`defaults: { image: alma-9 }\n${node('diskGb: 8')}`, 'tenants.a.nodes.n.diskGb', 'alma-9 takes'],
  [tenant('jumphosts: [{ image: rocky-9, diskGb: 8 }]'), 'tenants.a.jumphosts[0].diskGb', 'Write 10 or more'],
  [node('image: rocky-9, sshPort: 2222'), 'tenants.a.nodes.n.sshPort', 'SELinux keeps sshd on port 22'],
  [`entry: ssm\n${tenant('jumphosts: [{ image: rocky-9 }]')}`, 'tenants.a.jumphosts[0].image', 'agent'],
  [node('image: rocky9'), 'tenants.a.nodes.n.image', 'rocky-9'],
  [agent("url: 'https://$basearch.example.com/a'"), 'puppet.agent.rpm.url', ''],
  [agent("url: 'https://example.com/$other'"), 'puppet.agent.rpm.url', 'not plain'],
  [agent('url: "https://example.com/a\\ngpgcheck=0"'), 'puppet.agent.rpm.url', ''],
  [agent("url: 'https://example.com/a', signed: none"), 'puppet.agent.rpm.signed', 'packages'],
])('%s is refused', (text, path, words) => {
  expectOneProblem(MINIMAL + text, path, words);
});

test.each([
  'proxy: { image: ubuntu-22.04 }',
  node('image: amazon-linux-2023, sshPort: 2222, diskGb: 8'),
  `defaults: { image: rocky-9 }\n${node('image: debian-13, sshPort: 2222, diskGb: 8')}`,
  `defaults: { image: rocky-9 }\n${tenant('jumphosts: [{ diskGb: 8 }]')}`,
  `entry: ssm\n${tenant('jumphosts: [{ image: amazon-linux-2023 }, { image: rhel-9 }]')}`,
])('%s is accepted', (text) => {
  expect(problemsIn(MINIMAL + text)).toEqual([]);
});

test("an rpm repository keeps dnf's variables in its path, and its packages are checked by default", () => {
  const { puppet } = labWith(agent("url: 'HTTPS://RPM.example.com/el/$releasever/$basearch'"));
  expect(puppet.agent.rpm).toMatchObject({
    url: 'https://rpm.example.com/el/$releasever/$basearch',
    signed: 'packages',
  });
});
