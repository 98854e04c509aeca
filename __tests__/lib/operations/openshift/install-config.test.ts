import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../../lib/base/errors';
import { installConfig } from '../../../../lib/operations/openshift/install-config';
import { installerProxyVariables } from '../../../../lib/operations/openshift/proxy';
import { writeOutput } from '../../../../lib/operations/openshift/write-output';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { CA, clusterLab, configOf, DISCONNECTED, PULL_SECRET, sourceOf, SSH_KEY, TLS } from './support';

const loginAt = (config, server) => atob(JSON.parse(config.pullSecret).auths[server].auth);

test("the cluster's subnets alone are listed, in the form of the version", () => {
  const { subnets } = clusterLab({}, { zones: 2 }).manifest;
  const ids = [subnets['openshift-1'].id, subnets['openshift-2'].id];
  const region = 'us-east-1';
  expect(configOf({ version: '4.18' }, { zones: 2 }).platform.aws).toEqual({ region, subnets: ids });
  for (const version of ['4.19', '4.20']) {
    expect(configOf({ version }, { zones: 2 }).platform.aws).toEqual({
      region,
      vpc: { subnets: ids.map((id) => ({ id })) },
    });
  }
});

test("the cluster goes round squid to the endpoints, regional S3 and itself, and the installer's host not to S3", () => {
  const { proxy } = configOf();
  expect(proxy.httpsProxy).toBe('http://_openshift:password_openshift@10.0.0.4:3128');
  const direct = [
    '.dev.example.com',
    ...['ec2', 'elasticloadbalancing', 'sts'].map((name) => `${name}.us-east-1.amazonaws.com`),
    'vpce-1.ec2.us-east-1.vpce.amazonaws.com',
  ];
  expect(proxy.noProxy.split(',')).toEqual(
    expect.arrayContaining([...direct, '.s3.us-east-1.amazonaws.com']),
  );
  const variables = installerProxyVariables(clusterLab());
  expect(variables.NO_PROXY.split(',')).toEqual(expect.arrayContaining(direct));
  expect(variables.NO_PROXY).not.toContain('s3');
});

test('tags that the installer refuses are left out with a warning, and the rest stay text', () => {
  const tags = {
    on: 'no',
    n: '010',
    note: 'a b',
    empty: '',
    name: 'x',
    'a.kubernetes.io/b': 'c',
    city: 'Köln',
  };
  expect(configOf({}, { tags }).platform.aws.userTags).toEqual({ on: 'no', n: '010', note: 'a b' });
  expect(configOf({ version: '4.14' }, { tags }).platform.aws.userTags).toEqual({ on: 'no', n: '010' });
  expect(installConfig(clusterLab({}, { tags })).warnings).toHaveLength(4);
});

test("a disconnected cluster has no proxy, and takes its release from the lab's registry", () => {
  const config = configOf(
    { mirrors: { 'a.example/b': 'c/d', 'e.example/f': 'g.example:444/h' } },
    DISCONNECTED,
  );
  const server = 'registry.dev.lab.internal:5000';
  expect(config.proxy).toBeUndefined();
  expect(config.imageDigestSources.map(({ source, mirrors }) => [source, ...mirrors])).toEqual([
    ...Object.entries({ 'ocp-release': 'release-images', 'ocp-v4.0-art-dev': 'release' }).map(
      ([name, copy]) => [
        `quay.io/openshift-release-dev/${name}`,
        `${server}/openshift/${copy}`,
        `${server}/openshift-release-dev/${name}`,
      ],
    ),
    ['a.example/b', `${server}/c/d`],
    ['e.example/f', 'g.example:444/h'],
  ]);
  expect([loginAt(config, server), loginAt(config, 'quay.io')]).toEqual([
    '_openshift:pull_openshift',
    'red:hat',
  ]);
  expect(config.additionalTrustBundle).toBe(CA);
});

test('an outside registry gives its own login and CA, less any key in that file', () => {
  process.env.REGISTRY_PASSWORD = 'p:w';
  const server = 'images.corp.example.com';
  const config = configOf(
    {},
    {
      ...DISCONNECTED,
      registry: { server, user: 'robot', ca: sourceOf(`\uFEFF${TLS.cert}${TLS.key}`) },
      company: {
        transitGateway: 'tgw-0123456789abcdef0',
        ranges: ['172.16.0.0/16'],
        servers: { [server]: '172.16.0.9' },
      },
    },
  );
  expect(loginAt(config, server)).toBe('robot:p:w');
  expect(config.additionalTrustBundle).toBe(CA);
});

test('files with a BOM and CRLF work, and so does a key in a variable', () => {
  const pretty = JSON.stringify(JSON.parse(PULL_SECRET), null, 2);
  const windows = (text) => sourceOf(`\uFEFF${text}\n`.replaceAll('\n', '\r\n'));
  expect(
    configOf({ pullSecret: windows(pretty), sshKey: windows(`${SSH_KEY} me\n\n${SSH_KEY}`) }),
  ).toMatchObject({
    pullSecret: PULL_SECRET,
    sshKey: `${SSH_KEY}\n${SSH_KEY}`,
  });
  process.env.CLUSTER_KEY = SSH_KEY;
  expect(configOf({ sshKey: { variable: 'CLUSTER_KEY' } }).sshKey).toBe(SSH_KEY);
});

test.each([
  ['sshKey', TLS.key, /is a private key/],
  ['sshKey', 'hunter2', /Not an OpenSSH public key/],
  ['sshKey', '# hunter2', /no key in it/],
  ['pullSecret', '{"auths": hunter2', /not valid JSON/],
  ['pullSecret', '{"token": "hunter2"}', /holds no login/],
  ['pullSecret', '{"auths": {"hunter2": {}}}', /holds no login/],
  ['pullSecret', '{"auths": {"a": {"username": "u", "password": "hunter2"}}}', /no "auth"/],
  ['mirrorCa', TLS.key, /holds no certificate/],
  ['mirrorCa', '-----BEGIN CERTIFICATE-----\nhunter2\n-----END CERTIFICATE-----', /damaged/],
])('a wrong %s is refused and not shown (%#)', (key, content, message) => {
  const lab = clusterLab({ [key]: sourceOf(content) });
  expect(() => installConfig(lab)).toThrow(InputError);
  expect(() => installConfig(lab)).toThrow(message);
  expect(() => installConfig(lab)).not.toThrow(/hunter2|BEGIN|MII/);
});

test('a lab with no openshift section is refused', () => {
  expect(() => installConfig(labOf())).toThrow(/no openshift section/);
});

describe('--output', () => {
  const folder = scratchFolder();

  test("replaces a readable file by a private one, and leaves the user's folder as it is", () => {
    const file = join(folder, 'config.yaml');
    chmodSync(folder, 0o755);
    writeFileSync(file, 'old', { mode: 0o644 });
    writeOutput(file, 'new');
    expect([readFileSync(file, 'utf8'), readdirSync(folder)]).toEqual(['new', ['config.yaml']]);
    expect([file, folder].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o755]);
  });

  test('refuses a folder, and a file in none', () => {
    mkdirSync(join(folder, 'sub'));
    expect(() => writeOutput(join(folder, 'sub'), '')).toThrow(/not a file/);
    expect(() => writeOutput(join(folder, 'none', 'a'), '')).toThrow(/ENOENT/);
  });
});

test('a mirror with no server is refused in a lab with no registry', () => {
  expect(() => configOf({ mirrors: { 'a.example/b': 'c/d' } })).toThrow(/no registry/);
});
