import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { configOf, everyConfig } from './support';

/** What the installer's stand-in finds wrong with a config. */
function faults(config, minor) {
  const script = `import json, sys, rules; print(json.dumps(list(rules.faults(json.load(sys.stdin), ${minor}))))`;
  const cwd = join(__dirname, '../../../../sandbox/openshift');
  return JSON.parse(execFileSync('python3', ['-Bc', script], { cwd, input: JSON.stringify(config) }));
}

test.each([14, 18, 19, 20])("every config for 4.%d keeps the installer's rules", (minor) => {
  expect(everyConfig(`4.${minor}`).flatMap((config) => faults(config, minor))).toEqual([]);
});

test('each subnet form is refused in the place of the other', () => {
  expect(faults(configOf({ version: '4.19' }), 18)).toEqual([expect.stringMatching(/unknown before/)]);
  expect(faults(configOf({ version: '4.18' }), 19)).toEqual([expect.stringMatching(/deprecated/)]);
});

const id = 'subnet-0123456789abcdef0';
const roles = [{ type: 'ClusterNode' }];
const ec2 = (url) => ({ name: 'ec2', url });

test.each([
  ['publish', 'External', /needs Internal/],
  ['credentialsMode', 'manual', /unsupported value/],
  ['proxies', {}, /unknown/],
  ['sshKey', 'key', /not a public key/],
  ['pullSecret', '{', /not JSON/],
  ['pullSecret', '{"auths": {"a": {}}}', /needs an auth/],
  ['additionalTrustBundle', 'text', /not certificates/],
  ['imageDigestSources', [{ source: 'quay.io/a', mirrors: ['b/c'] }], /not a repository/],
  ['platform.aws.vpc.subnets', [], /needs existing subnets/],
  ['platform.aws.vpc.subnets', [{ id: 'subnet-01234567' }], /24 characters/],
  ['platform.aws.vpc.subnets', [{ id, roles }, { id }], /all subnets or none/],
  ['platform.aws.vpc.subnets', [{ id, roles }], /Internal needs/],
  ['platform.aws.serviceEndpoints', [ec2('https://a'), ec2('https://b')], /twice/],
  ['platform.aws.serviceEndpoints', [ec2('http://a')], /must be https/],
  ['platform.aws.serviceEndpoints', [ec2('https://a/b')], /no path/],
  ['platform.aws.userTags', { 'kubernetes.io/a': 'b' }, /reserved/],
  ['platform.aws.userTags', { 'a.openshift.io/b': 'c' }, /reserved/],
  ['platform.aws.userTags', { a: '' }, /empty/],
  ['platform.aws.userTags', Object.fromEntries([...Array(26).keys()].map((n) => [n, 'a'])), /more than 25/],
  ['proxy.httpProxy', 'https://10.0.0.4', /scheme/],
  ['proxy.httpsProxy', 'socks5://10.0.0.4', /scheme/],
  ['proxy.httpProxy', 'http://10.128.0.4', /cluster or service network/],
  ['proxy.httpsProxy', 'http://172.30.0.4', /cluster or service network/],
  ...['a, b', '*.a', 'a:80', 'http://a', 'A', 'a,,b'].map((text) => ['proxy.noProxy', text, /not an IP/]),
])('a fault in %s is caught: %j', (path, value, message) => {
  const config = configOf();
  const keys = path.split('.');
  keys.slice(0, -1).reduce((section, key) => section[key], config)[keys.at(-1)] = value;
  expect(faults(config, 19)).toEqual([expect.stringMatching(message)]);
});
