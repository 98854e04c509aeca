import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fn, Token } from 'cdktf';
import { parse } from 'yaml';
import { defineLab, parseEnvironment } from '../../../lib/environment';
import { buildPlan } from '../../../lib/model/plan';
import { refuseUnchecked } from '../../../lib/model/plan/checked';
import { REPOSITORY } from './helpers';

const MINIMAL = { region: 'us-east-1', allowFrom: ['198.51.100.7'] };
const EXAMPLES = join(REPOSITORY, 'environments');
const FILES = readdirSync(EXAMPLES).filter((name) => name.endsWith('.yaml'));

function errorOf(settings, name = 'dev') {
  try {
    defineLab(name, settings);
  } catch (error) {
    return error;
  }
  throw new Error('The settings were accepted.');
}

afterEach(() => {
  delete process.env.HOPLAB_INSTANCE;
  process.chdir(REPOSITORY);
});

test.each(FILES)('the settings of %s give the lab that the file gives', (file) => {
  // Paths in code are relative to the project, and so here to the file too.
  process.chdir(EXAMPLES);
  const text = readFileSync(file, 'utf8');
  expect(defineLab('dev', parse(text, { merge: true }))).toEqual(parseEnvironment('dev', text, file));
});

test('the constructs take its result, but not an edited one', () => {
  const lab = defineLab('code', MINIMAL);
  expect(() => refuseUnchecked(buildPlan(lab))).not.toThrow();
  expect(() => refuseUnchecked(buildPlan({ ...lab, cidr: '10.1.0.0/16' }))).toThrow(
    'defineLab(name, settings)',
  );
});

test('all faults come together, with no file or line', () => {
  const error = errorOf({ ...MINIMAL, zones: 9, tenants: { a: { slot: 1, jumphost: 3 }, b: { slot: 1 } } });
  expect(error.message.split('\n')).toEqual([
    'defineLab("dev"): tenants.a.jumphost = 3: Unknown key.',
    '  Did you mean "jumphosts"?',
    'defineLab("dev"): zones = 9: This value does not fit.',
    '  Write a whole number from 1 to 3.',
    'defineLab("dev"): tenants.b.slot = 1: Tenant a has this slot too.',
    '  Write "slot: 2", the lowest free one.',
  ]);
  expect(Object.keys(error.problems[0])).toEqual(['lab', 'path', 'value', 'message', 'mend']);
});

test('refuses a name that cannot name a lab, and a call with no name', () => {
  expect(errorOf(MINIMAL, 'My_Lab').message).toMatch(/^defineLab\("My_Lab"\): A name is .*\n.*"my-lab"/);
  expect(() => defineLab(MINIMAL)).toThrow("the lab's name first");
});

test('undefined counts as left out, and HOPLAB_INSTANCE has no effect', () => {
  const plain = defineLab('dev', MINIMAL);
  process.env.HOPLAB_INSTANCE = 'branch';
  const settings = { ...MINIMAL, mirror: undefined, tenants: { a: undefined }, operatorKeys: [undefined] };
  expect(defineLab('dev', settings)).toEqual(plain);
  expect(errorOf({ ...MINIMAL, allowFrom: [undefined, 'x'] }).problems[0].path).toBe('allowFrom[1]');
});

test('an object may be used twice', () => {
  const node = { sshPort: 2222 };
  const { nodes } = defineLab('dev', { ...MINIMAL, tenants: { a: { slot: 1, nodes: { x: node, y: node } } } })
    .tenants.a;
  expect([nodes.x.sshPort, nodes.y.sshPort]).toEqual([2222, 2222]);
});

const cycle = {};
cycle.self = cycle;
const later = Fn.timestamp();

test.each([
  ['region', 'a function', { region: () => 'us-east-1' }],
  ['zones', 'NaN', { zones: NaN }],
  ['zones', 'a bigint', { zones: 2n }],
  ['tags', 'an instance of Map', { tags: new Map([['a', 'b']]) }],
  ['tags.self', 'a value that contains it', { tags: cycle }],
  ['tags', '__proto__', { tags: JSON.parse('{ "__proto__": "x" }') }],
  ['tags.a', 'CDKTF token', { tags: { a: `at ${later}` } }],
  ['tenants.a.slot', 'CDKTF token', { tenants: { a: { slot: Token.asNumber(later) } } }],
  ['allowFrom[0]', 'CDKTF token', { allowFrom: Token.asList(later) }],
  ['proxy.connectPorts[0]', 'CDKTF token', { proxy: { connectPorts: Token.asNumberList(later) } }],
  ['tags', 'CDKTF token', { tags: Token.asStringMap(later) }],
  ['protected', 'CDKTF token', { protected: Token.asAny(later) }],
])('refuses at %s %s, as the only fault', (path, words, settings) => {
  expect(errorOf({ ...MINIMAL, ...settings }).problems).toMatchObject([
    { path, message: expect.stringContaining(words) },
  ]);
});

test('refuses settings that are no object, or nested without end', () => {
  expect(errorOf(() => MINIMAL).message).toContain('This is a function');
  const deep = Array.from({ length: 50_000 }).reduce((inner) => ({ inner }), {});
  expect(errorOf({ ...MINIMAL, tags: deep }).message).toContain('20 levels');
});

test('never shows a secret', () => {
  const error = errorOf({
    ...MINIMAL,
    awx: { url: 'https://awx.example.com', token: 'hunter2' },
    cluster: {},
  });
  expect(error.message).toMatch(/^(?![^]*hunter2).*awx\.token/);
});
