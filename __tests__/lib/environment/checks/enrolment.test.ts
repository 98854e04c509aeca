import { warningsFor } from '../../../../lib/environment';
import { octopusSettingsOf } from '../../../../lib/model/enrolment/octopus';
import { puppetFactsOf } from '../../../../lib/model/enrolment/puppet';
import { buildPlan } from '../../../../lib/model/plan';
import { drawingOf } from '../../../../lib/operations/drawing/model';
import { summarise } from '../../../../lib/operations/drawing/summary';
import { toTerminal } from '../../../../lib/operations/drawing/terminal';
import { expectOneProblem, labWith, MINIMAL, node, problemsIn, tenant } from '../helpers';

const puppet = (keys = '', server = 'p.example'): string => `puppet: { server: "${server}", ${keys} }\n`;
const bareOctopus = (keys = '', url = 'https://o.example'): string => `octopus: { url: "${url}", ${keys} }\n`;
const octopus = (keys = '', url?: string): string =>
  bareOctopus(`environments: Test, roles: web, ${keys}`, url);
const apt = (keys: string): string => octopus(`tentacle: { apt: { ${keys} } }`);
const N = 'tenants.a.nodes.n';
const N_HOST = 'n.a.lab.lab.internal';
const API_KEY = `API-${'HUSH'.repeat(7)}`;

test('fills in the defaults of both sections', () => {
  const lab = labWith(puppet() + octopus() + node(''));
  expect(lab.puppet).toEqual({
    server: { host: 'p.example', port: 8140 },
    viaProxy: false,
    ca: { variable: 'PUPPET_CA' },
    cert: { variable: 'PUPPET_CERT' },
    key: { variable: 'PUPPET_KEY' },
    agent: { package: 'puppet-agent', msi: expect.stringMatching(/^https:.*\.msi$/), keepInstalled: true },
    facts: {},
    clearStale: true,
  });
  expect(lab.octopus).toEqual({
    url: 'https://o.example',
    polling: { host: 'o.example', port: 10943 },
    viaProxy: false,
    connectsFrom: [],
    apiKey: { variable: 'OCTOPUS_API_KEY' },
    space: 'Default',
    environments: ['Test'],
    roles: ['web'],
    installedBy: 'hoplab',
    waitForHealth: false,
    clearStale: true,
    tentacle: {
      package: 'tentacle',
      apt: {
        url: 'https://apt.octopus.com',
        suite: 'stable',
        component: 'main',
        keyUrl: 'https://apt.octopus.com/public.key',
      },
      msi: 'https://octopus.com/downloads/latest/WindowsX64/OctopusTentacle',
    },
    certificate: { subject: {}, days: 3650 },
  });
  expect(lab.tenants.a.nodes.n.puppet).toEqual({ environment: 'production', facts: {} });
  expect(lab.tenants.a.nodes.n.octopus).toEqual({ mode: 'polling' });
});

test.each([
  [
    puppet('puppetdb: DB.example.', 'P.example:443'),
    { puppet: { server: { host: 'p.example', port: 443 }, puppetdb: { host: 'db.example', port: 8081 } } },
  ],
  [
    puppet('ca: a.pem, key: { file: ../k.pem }'),
    { puppet: { ca: { file: 'a.pem' }, key: { file: '../k.pem' } } },
  ],
  [puppet('agent: { version: 8.10 }'), { puppet: { agent: { version: '8.10' } } }],
  [octopus('', 'HTTPS://O.example:8443/octo/'), { octopus: { url: 'https://o.example:8443/octo' } }],
  [octopus('certificate: { subject: { C: de } }'), { octopus: { certificate: { subject: { C: 'DE' } } } }],
])('reads %s', (text, expected) => {
  expect(labWith(text)).toMatchObject(expected);
});

test("a node's facts are merged with the lab's, and its lists replace the lab's", () => {
  const own = node('puppet: { role: db, facts: { b: own } }, octopus: { roles: [db, db] }');
  const plan = buildPlan(
    labWith(puppet('environment: dev, role: web, facts: { a: lab, b: lab }') + octopus() + own),
  );
  const host = plan.hosts['a/n'];
  expect(host.puppet).toMatchObject({ environment: 'dev', role: 'db' });
  expect(puppetFactsOf(plan.puppet, host.puppet)).toEqual({ a: 'lab', b: 'own' });
  expect(octopusSettingsOf(plan.octopus, host.octopus)).toMatchObject({
    environments: ['Test'],
    roles: ['db'],
  });
});

test.each([
  ['opts out', puppet() + octopus() + node('puppet: false, octopus: no')],
  ['has settings for sections that are gone', node('puppet: { role: db }, octopus: { mode: listening }')],
  ['is the server', puppet('', N_HOST) + bareOctopus('', `https://${N_HOST}`) + node('')],
  [
    'is PuppetDB and the polling host',
    puppet(`puppetdb: ${N_HOST}`) + bareOctopus(`polling: ${N_HOST}`) + node(''),
  ],
])('a node that %s is not enrolled', (_, text) => {
  const { n } = labWith(text).tenants.a.nodes;
  expect([n.puppet, n.octopus]).toEqual([undefined, undefined]);
});

test.each([
  octopus('mode: listening, connectsFrom: 203.0.113.0/24') + node(''),
  octopus('mode: listening', `https://${N_HOST}`) + tenant('nodes: { n: , m: }'),
  puppet() + bareOctopus('installedBy: puppet') + node(''),
])('accepts %s', (text) => {
  expect(problemsIn(MINIMAL + text)).toEqual([]);
});

test.each([
  [puppet('', '192.0.2.1:8140'), 'puppet.server', 'IP address'],
  [puppet('', '[2001:db8::1]:8140'), 'puppet.server', 'IP address'],
  [puppet('', 'p.example:65536'), 'puppet.server', 'Not a port'],
  [puppet('', 'https://p.example'), 'puppet.server', 'host:port'],
  [puppet('environment: my-env'), 'puppet.environment', 'Puppet environment'],
  [puppet('role: "a b"'), 'puppet.role', 'role'],
  [puppet('facts: { hoplab_x: y }'), 'puppet.facts.hoplab_x', 'reserved'],
  [puppet('facts: { A-b: y }'), 'puppet.facts.A-b', 'name of a fact'],
  [puppet('ca: /etc/ca.pem'), 'puppet.ca', 'variable'],
  [puppet('key: { file: ~/k.pem }'), 'puppet.key.file', 'state'],
  [puppet('cert: { file: a, variable: B }'), 'puppet.cert', 'either'],
  [puppet('cert: {}'), 'puppet.cert', 'either'],
  [puppet('agent: { version: "8; id" }'), 'puppet.agent.version', 'Not a version'],
  [puppet('agent: { package: a- }'), 'puppet.agent.package', 'package'],
  [puppet('agent: { msi: "https://a.example/a.msi", sha256: abc }'), 'puppet.agent.sha256', '64 hex'],
  [puppet(`agent: { sha256: ${'a'.repeat(64)} }`), 'puppet.agent.sha256', '"msi" too'],
  [puppet('agent: { msi: "http://a.example/a.msi" }'), 'puppet.agent.msi', 'https'],
  [apt('suite: "a b"'), 'octopus.tentacle.apt.suite', 'source line'],
  [apt('component: "main\\ndeb"'), 'octopus.tentacle.apt.component', 'source line'],
  [apt('url: "https://a.example/$(id)"'), 'octopus.tentacle.apt.url', 'not plain'],
  [apt('url: "https://a.example:8443"'), 'octopus.tentacle.apt.url', 'default port'],
  [apt('keyUrl: "https://192.0.2.1/k"'), 'octopus.tentacle.apt.keyUrl', 'IP address'],
  [octopus('', 'http://o.example'), 'octopus.url', 'https'],
  [octopus('connectsFrom: [0.0.0.0/0]'), 'octopus.connectsFrom[0]', 'everyone'],
  [octopus('connectsFrom: [10.0.3.4]'), 'octopus.connectsFrom[0]', "the lab's own range"],
  [octopus('space: "a\\nb"'), 'octopus.space', 'line break'],
  [octopus('certificate: { subject: { C: USA } }'), 'octopus.certificate.subject.C', 'two letters'],
  [octopus(`certificate: { subject: { O: ${'é'.repeat(65)} } }`), 'octopus.certificate.subject.O', '64'],
  [octopus('certificate: { keyFile: /k }'), 'octopus.certificate.keyFile', 'relative'],
  [puppet('', 'm.a.lab.lab.internal') + node(''), 'puppet.server', `Did you mean "${N_HOST}"?`],
  [octopus('', 'https://octo.lab.lab.internal'), 'octopus.url', '<node>.<tenant>'],
  [puppet('viaProxy: true', N_HOST) + node(''), 'puppet.viaProxy', 'chain'],
  [octopus('viaProxy: true', `https://${N_HOST}`) + node(''), 'octopus.viaProxy', 'chain'],
  [octopus('mode: listening') + tenant('nodes: { n: , m: }'), 'octopus.mode', 'no path'],
  [octopus() + node('octopus: { mode: listening }'), `${N}.octopus.mode`, 'connectsFrom'],
  [bareOctopus('roles: web') + node(''), 'octopus.environments', 'none for a/n'],
  [octopus() + node('octopus: { roles: [] }'), `${N}.octopus.roles`, 'at least one role'],
  [bareOctopus('installedBy: puppet') + node(''), 'octopus.installedBy', 'no puppet section'],
  [puppet() + bareOctopus('installedBy: puppet') + node('puppet: false'), `${N}.puppet`, 'not enrolled'],
  // These would draw a second, false problem if the hole that they leave were checked.
  [octopus('mode: listening, connectsFrom: x') + node(''), 'octopus.connectsFrom', 'IPv4'],
  [bareOctopus('environments: a, roles: [""]') + node(''), 'octopus.roles[0]', 'empty'],
  ['puppet: p.example\n' + bareOctopus('installedBy: puppet') + node(''), 'puppet', 'a mapping'],
])('refuses %s', (text, path, words) => {
  expectOneProblem(MINIMAL + text, path, words);
});

test.each([
  octopus('apiKey: HUSH'),
  octopus('apikey: HUSH'),
  octopus('apiKey: { variable: API-HUSH }'),
  octopus('apiKey: { file: API-HUSH }'),
  octopus(`apiKey: { ${API_KEY} }`),
  octopus(`space: ${API_KEY}`),
  octopus('', 'https://me:HUSH@o.example'),
  octopus('', 'https://o.example?key=HUSH'),
  puppet('key: "-----BEGIN RSA PRIVATE KEY-----\\nHUSH"'),
  puppet('ca: "-----BEGIN CERTIFICATE-----\\nHUSH"'),
  ...[
    'password: HUSH',
    'pasword: HUSH',
    'password: !HUSH ',
    'password: *HUSH ',
    'password: { variable: HUSH! }',
  ].map((password) =>
    tenant(`domainJoin: { domain: c.example, controllers: 192.0.2.1, user: u, ${password} }`),
  ),
])('refuses %s without showing the secret', (text) => {
  const problems = problemsIn(MINIMAL + text);
  expect(problems).not.toEqual([]);
  expect(JSON.stringify(problems)).not.toContain('HUSH');
});

test('missing keys are all reported, and hide nothing', () => {
  const text = `puppet: { agent: { apt: } }\noctopus: { roles: a }\n${tenant('domainJoin: , nodes: { n: }')}`;
  expect(
    problemsIn(MINIMAL + text)
      .map(({ path }) => path)
      .sort(),
  ).toEqual([
    'octopus.environments',
    'octopus.url',
    ...['keyUrl', 'suite', 'url'].map((key) => `puppet.agent.apt.${key}`),
    'puppet.server',
    ...['controllers', 'domain', 'password', 'user'].map((key) => `tenants.a.domainJoin.${key}`),
  ]);
});

test('the summary shows the servers and what each node joins', () => {
  const lab = labWith(puppet('role: web') + octopus() + tenant('nodes: { n: , m: { octopus: false } }'));
  const plan = buildPlan(lab);
  expect(toTerminal(drawingOf(plan), summarise(lab, plan))).toEqual(
    expect.arrayContaining([
      '  puppet   p.example:8140',
      '  octopus  https://o.example, space Default, Tentacles installed by hoplab',
      '│   puppet   m, n (production, web)',
      '│   octopus  n (polling; Test; web)',
    ]),
  );
});

test('a shared key draws a warning', () => {
  expect(warningsFor(labWith(octopus()))).toEqual([]);
  expect(warningsFor(labWith(octopus('certificate: { keyFile: k }')))).toEqual([
    expect.stringContaining('pose as'),
  ]);
});
