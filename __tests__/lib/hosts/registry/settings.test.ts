import { InputError } from '../../../../lib/base/errors';
import { caFile, registryClientCommands } from '../../../../lib/hosts/registry/client';
import { parseImage, pathOf } from '../../../../lib/hosts/registry/images';
import { configureRegistry } from '../../../../lib/operations/configure/registry';
import { labOf } from '../../../support/plans';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const labWith = (registry) =>
  labOf({ egress: 'disconnected', proxy: undefined, cluster: undefined, registry });

afterEach(() => delete process.env.PULL_SECRET);

test.each([
  ['quay.io/a/b:t', 'a/b:t'],
  ['quay.io/a', 'a:latest'],
  [`quay.io/a/b@${DIGEST}`, `a/b@${DIGEST}`],
  ['docker.io/busybox:1', 'library/busybox:1'],
])('%s is copied to %s', (image, path) => {
  expect(pathOf(parseImage(image))).toBe(path);
});

test('a lab with no registry sets nothing up', () => {
  expect(registryClientCommands(labOf(), 'org1')).toEqual([]);
});

test('a registry on port 443 goes by its bare name', () => {
  expect(caFile({ host: 'r.example.com', port: 443 })).toBe('/etc/containers/certs.d/r.example.com/ca.crt');
});

test('two tags of a repository make one mirror entry', () => {
  const commands = registryClientCommands(labWith({ images: ['quay.io/a/b:1', 'quay.io/a/b:2'] }), 'org1');
  const file = Buffer.from(commands.at(-1).split(' ').at(-1), 'base64').toString();
  expect(file.match(/location = .*/g)).toEqual([
    'location = "quay.io/a/b"',
    expect.stringMatching(/"registry\.dev\..*:5000\/a\/b"/),
  ]);
});

test.each(['{"auths": hunter2', '{"other": "hunter2"}'])(
  'the pull secret %s is refused unquoted',
  async (text) => {
    process.env.PULL_SECRET = text;
    const lab = labWith({ pullSecret: { variable: 'PULL_SECRET' } });
    lab.secrets.registryKey = 'key';
    const error = await configureRegistry(lab, () => undefined).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/PULL_SECRET.*"auths"/);
    expect(error.message).not.toContain('hunter2');
  },
);
