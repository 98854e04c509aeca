import { expectOneProblem, MINIMAL, problemsIn, tenant } from '../helpers';

const manyTags = Array.from({ length: 41 }, (_, index) => `t${index}: x`).join(', ');

test.each([
  ['zones: [us-east-1a, us-east-1a]', 'zones[1]', 'twice'],
  ['zones: [us-west-2b]', 'zones[0]', 'Did you mean "us-east-1b"?'],
  ['cidr: 198.51.0.0/16', 'allowFrom[0]', "the lab's own range"],
  [`tags: { ${manyTags} }`, 'tags', '41 tags'],
  ['tenants: { a: { slot: 1 }, b: { slot: 1 }, c: { slot: 2 } }', 'tenants.b.slot', '"slot: 3"'],
  [tenant('internalPorts: [80, 22]'), 'tenants.a.internalPorts[1]', 'the jumphosts'],
  [
    tenant('internalPorts: [2222], nodes: { n: { sshPort: 2222 } }'),
    'tenants.a.internalPorts[0]',
    'port of n',
  ],
])('refuses %s', (text, path, words) => {
  expectOneProblem(MINIMAL + text, path, words);
});

test('refuses sources that overlap each other', () => {
  expectOneProblem('region: us-east-1\nallowFrom: [192.0.2.0/24, 192.0.2.9]', 'allowFrom[1]', '192.0.2.0/24');
});

test("accepts 0.0.0.0/0, though it holds the lab's range", () => {
  expect(problemsIn('region: us-east-1\nallowFrom: [0.0.0.0/0]')).toEqual([]);
});

test('blames nothing on the stand-in for a faulty value', () => {
  const problems = problemsIn('region: x\nzones: [eu-west-1a]\ncidr: x\nallowFrom: [10.0.0.1]');
  expect(problems.map(({ path }) => path)).toEqual(['region', 'cidr']);
});
