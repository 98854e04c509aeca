import { expectOneProblem, labWith, MINIMAL, problemsIn, tenant } from '../helpers';

test.each(['010', '1e3', 'true', 'null', 'no', 'constructor'])('keeps the quoted key %s as typed', (name) => {
  expect(Object.keys(labWith(`tenants: { "${name}": { slot: 1 } }`).tenants)).toEqual([name]);
});

test('expands aliases and merge keys, and own keys win', () => {
  const { nodes } = labWith(
    tenant('nodes: { a: &a { sshPort: 2222, diskGb: 9 }, b: { diskGb: 20, <<: *a } }'),
  ).tenants.a;
  expect(nodes.b).toMatchObject({ sshPort: 2222, machine: { diskGb: 20 } });
});

test('merged keys come after own keys, and a fault in one is shown where it was typed', () => {
  expect(Object.keys(labWith('tags: { <<: [{ c: x }, { b: x }], a: x }').tags)).toEqual(['a', 'c', 'b']);
  const problems = problemsIn(MINIMAL + tenant('nodes: {\n a: &a { sshPort: x },\n b: { <<: *a } }'));
  expect(problems.map(({ line, column, path, value }) => [line, column, path, value])).toEqual([
    [4, 19, 'tenants.a.nodes.a.sshPort', 'x'],
    [4, 19, 'tenants.a.nodes.b.sshPort', 'x'],
  ]);
});

test('an alias means the last anchor of its name, which may be on a key', () => {
  const lab = labWith(
    'aws: { ignoreTags: &l [&n one] }\ntags: { &n key: x }\ns3: { buckets: *l }\ndomain: *n',
  );
  expect(lab).toMatchObject({ s3: { buckets: ['one'] }, domain: 'key' });
});

test('a standard tag changes no value', () => {
  expect(labWith('tags: !!set { a: !!binary text }').tags).toEqual({ a: 'text' });
});

test('reads an unquoted *.domain as text', () => {
  expect(labWith('proxy:\n  allow:\n    - *.example.com').proxy.allow).toEqual(['.example.com']);
});

const bomb = Array.from({ length: 9 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i}, `.repeat(9)}]`).join(
  '\n',
);

test.each([
  ['a key given twice', 'region: us-east-2', 'region', 'already on line 1'],
  ['__proto__', '__proto__: { zones: 1 }', '', 'cannot be a key'],
  ['a list as a key', '[a]: 1', '', 'cannot be a key'],
  ['a Markdown fence', '```', '', 'Markdown fence'],
  ['a non-breaking space', 'zones:\u00A02\ndomain: x', '', 'non-breaking'],
  ['an open bracket', 'zones: [a', '', 'Not valid YAML'],
  ['two documents', '---\na: 1', '', 'its own file'],
  ['an unknown alias', 'proxy: *p', 'proxy', 'No anchor &p'],
  ['a merged scalar', 'proxy: { <<: x }', 'proxy', 'only mappings'],
  ['a tag', 'cluster: { context: !env X }', 'cluster.context', 'as a tag'],
  ['an alias bomb', `a0: &a0 x\n${bomb}`, '', 'aliases expanded'],
  ['a bomb of merges', `a0: &a0 {}\n${bomb.replace(/\[.*\]/g, '{ <<: $& }')}`, '', 'aliases expanded'],
  ['a huge flow list', `a: [${'x,'.repeat(500_000)}]`, '', 'over 100000 values'],
  ['deeply nested lists', `a:\n${'- '.repeat(20_000)}x\nb: 1`, '', 'nesting'],
  ['an alias to itself', 'proxy: &p { <<: *p }', '', 'aliases expanded'],
])('refuses %s', (_case, text, path, words) => {
  expectOneProblem(MINIMAL + text, path, words);
});

test('refuses nesting that would overflow the stack', () => {
  expect(problemsIn('['.repeat(20_000) + ']'.repeat(20_000))[0].mend).toContain('nesting');
});
