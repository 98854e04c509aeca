import ts from 'typescript';
import { compile } from '../../support/compiler';

const lab = (keys) => `{ region: 'us-east-1', ${keys} }`;
const tenant = (keys) => lab(`tenants: { shop: { slot: 1, ${keys} } }`);

const ACCEPTED = [
  lab(''),
  lab("allowFrom: '198.51.100.7', zones: ['us-east-1a'], state: 's3://labs', mirror: undefined"),
  lab("egress: 'ipv6', state: { bucket: 'labs' }, tags: { team: 'a' }, cluster: { tunnel: { socks: 1234 } }"),
  lab(
    "puppet: { server: 'puppet.example.com', ca: 'ca.pem', key: { variable: 'KEY' }, agent: { version: '8' } }",
  ),
  tenant("jumphosts: 3, internalPorts: [80], nodes: { web: {}, 42: { image: 'debian-12', puppet: false } }"),
  tenant(
    "jumphosts: [{}, { image: { owner: 'self', name: 'a' } }], nodes: { a: { octopus: { roles: ['x'] } } }",
  ),
];

const REFUSED = [
  ['region', '{ admitRunner: true }'],
  ['slot', lab('tenants: { shop: {} }')],
  ['proxi', lab("egress: 'proxi'")],
  ['debian-14', lab("defaults: { image: 'debian-14' }")],
  ['Source', lab("awx: { url: 'https://awx.example.com', token: 'secret' }")],
  ['alowFrom', lab("alowFrom: ['198.51.100.7']")],
  ['jumphost', tenant('jumphost: 2')],
  ['sise', tenant("jumphosts: [{ diskGb: 9, sise: 't3.large' }]")],
  ['sshPrt', tenant("nodes: { web: { os: 'linux', sshPrt: 2222 } }")],
  ['rol', tenant("nodes: { web: { puppet: { environment: 'a', rol: 'b' } } }")],
];

const FORMS = {
  'a literal': (settings) => `defineLab('dev', ${settings});`,
  'a variable as const': (settings) =>
    `{ const settings = ${settings} as const; defineLab('dev', settings); }`,
  'a LabSettings': (settings) => `{ const settings: LabSettings = ${settings}; defineLab('dev', settings); }`,
};

const lines = [
  "import { defineLab, type LabSettings } from './lib/environment';",
  ...Object.values(FORMS).flatMap((form) =>
    [...ACCEPTED, ...REFUSED.map(([, settings]) => settings)].map(form),
  ),
];
const { program, file } = compile(lines.join('\n'));
const diagnostics = ts.getPreEmitDiagnostics(program, file);
const errorsIn = (line) =>
  diagnostics
    .filter(({ start }) => lines[file.getLineAndCharacterOfPosition(start).line] === line)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))
    .join('\n');

describe.each(Object.entries(FORMS))('in %s, the compiler', (_name, form) => {
  test.each(ACCEPTED)('accepts %s', (settings) => expect(errorsIn(form(settings))).toBe(''));
  test.each(REFUSED)('names %s', (word, settings) => expect(errorsIn(form(settings))).toContain(word));
});
