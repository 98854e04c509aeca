import { expectOneProblem, labWith, MINIMAL, node } from '../helpers';

const AT = 'tenants.a.nodes.n';
const disk = (mount) => `{ sizeGb: 1, mount: ${JSON.stringify(mount)} }`;

test.each([
  ['linux', 'srv/data', 'absolute path'],
  ['linux', '/srv/my data', 'absolute path'],
  ['linux', '/srv/a\n/dev/sda /etc', 'absolute path'],
  ['linux', '/srv/../etc', 'absolute path'],
  ['linux', 'D', 'Only Windows has drive letters'],
  ['linux', '/', 'set diskGb'],
  ['linux', '//etc/ssh/', 'keeps its own files'],
  ['linux', '/var/lib', 'keeps its own files'],
  ['linux', '/var/lib/dpkg', 'keeps its own files'],
  ['linux', '/home/hoplab', 'like /home/hoplab/data'],
  ['linux', '/home/ansible/', "hide that account's home"],
  ['windows', '/srv/data', 'takes a drive letter'],
  ['windows', 'c:', 'from D to Z'],
])('on %s, the mount %j is refused', (os, mount, words) =>
  expectOneProblem(MINIMAL + node(`os: ${os}, disks: { d: ${disk(mount)} }`), `${AT}.disks.d.mount`, words),
);

test.each([
  ['linux', '/var/lib//postgresql/', '/var/lib/postgresql'],
  ['linux', '/usr/local/data', '/usr/local/data'],
  ['windows', 'e:\\', 'E'],
])('on %s, the mount %j is read as %s', (os, typed, mount) =>
  expect(labWith(node(`os: ${os}, disks: { d: ${disk(typed)} }`)).tenants.a.nodes.n.disks).toEqual({
    d: { sizeGb: 1, mount },
  }),
);

test.each([
  ['/srv/a/', 'The disk one is mounted here too'],
  ['/srv/a/b', 'inside the other'],
  ['/srv', 'inside the other'],
])('beside a disk at /srv/a, one at %s is refused', (mount, words) =>
  expectOneProblem(
    MINIMAL + node(`disks: { one: ${disk('/srv/a')}, two: ${disk(mount)} }`),
    `${AT}.disks.two.mount`,
    words,
  ),
);

test('a node takes 16 disks, and no more', () => {
  const raw = (length) => node(`disks: { ${Array.from({ length }, (_, i) => `d${i}: { sizeGb: 1 }`)} }`);
  expect(Object.keys(labWith(raw(16)).tenants.a.nodes.n.disks)).toHaveLength(16);
  expectOneProblem(MINIMAL + raw(17), `${AT}.disks`, 'this one has 17');
});

test("a profile's ARN is refused, and so is a wildcard, which would widen the policy", () => {
  for (const name of ['arn:aws:iam::123456789012:instance-profile/app', 'app*'])
    expectOneProblem(MINIMAL + node(`instanceProfile: '${name}'`), `${AT}.instanceProfile`, 'name alone');
});

test("a node's tag that the provider is told to ignore is refused", () =>
  expectOneProblem(
    `${MINIMAL}aws: { ignoreTags: [ti*] }\n${node('tags: { tier: web }')}`,
    'aws.ignoreTags[0]',
    'sets the tag tier',
  ));
