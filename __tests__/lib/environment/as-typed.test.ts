import { parseEnvironment } from '../../../lib/environment';
import { expectOneProblem, labWith, MINIMAL, problemsIn, tenant } from './helpers';

const NESTED = `proxy:
  allow:
    - example.com
tenants:
  a:
    slot: 1
    nodes:
      n:
        sshPort: 2222
`;

describe('tabs', () => {
  const withTabs = (text) => text.replace(/^( {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2));

  test('indent as spaces do', () => {
    expect(labWith(withTabs(NESTED))).toEqual(labWith(NESTED));
  });

  test("stay as they are inside a text of several lines, as a Makefile's must", () => {
    const commands = '\t\t\t\tbootCommands:\n\t\t\t\t\t- |\n\t\t\t\t\t\tall:\n\t\t\t\t\t\t\techo\n';
    expect(JSON.stringify(labWith(withTabs(NESTED) + commands))).toContain(JSON.stringify('all:\n\techo\n'));
  });

  test('may indent a large file', () => {
    expect(labWith(`# ${'x'.repeat(140_000)}\n${withTabs(NESTED)}`)).toEqual(labWith(NESTED));
  });

  test.each([
    ['a tab', '\t\t\t- size: t3.large\n\t\t\t\tdiskGb: 9'],
    ['two spaces', '\t\t\t- size: t3.large\n\t\t\t  diskGb: 9'],
    ['a tab, as after the dash', '\t\t\t-\tsize: t3.large\n\t\t\t\tdiskGb: 9'],
  ])("line up a list entry's keys with %s", (_case, hop) => {
    const { jumphosts } = labWith(`${withTabs(NESTED)}\t\tjumphosts:\n${hop}`).tenants.a;
    expect(jumphosts).toMatchObject([{ machine: { size: 't3.large', diskGb: 9 } }]);
  });

  test('may be mixed with spaces where their width changes nothing', () => {
    expect(labWith(NESTED.replace(/^ {2}allow:\n {4}/m, '\tallow:\n\t  '))).toEqual(labWith(NESTED));
    expect(labWith('proxy:\n  allow: [a.io,\n\t  b.io,\n        c.io]').proxy.allow).toHaveLength(3);
  });

  test('are text at the start of a block scalar that spaces indent', () => {
    const lab = labWith(
      `${NESTED}        bootCommands:\n          - |\n            \tone\n            \ttwo`,
    );
    expect(lab.tenants.a.nodes.n.bootCommands).toEqual(['\tone\n\ttwo\n']);
  });

  test('leave a fault at the column where it was typed', () => {
    expect(problemsIn(`${MINIMAL}proxy:\n\talow: []`)).toMatchObject([{ line: 4, column: 2 }]);
  });

  test('are refused where their width decides what a line belongs to', () => {
    const text = 'tenants:\n  a:\n    slot: 1\n    nodes:\n      n:\n\tsshPort: 2222';
    expectOneProblem(MINIMAL + text, '', 'how wide a tab is');
    expect(problemsIn(`${MINIMAL}proxy:\n\tauth: true\n${text}`)).toMatchObject([{ line: 10 }]);
  });

  test('are refused where only one width would parse', () => {
    const commands = '        bootCommands:\n          - |\n            all:\n\t\techo\n';
    expect(problemsIn(MINIMAL + NESTED + commands)[0]).toMatchObject({
      line: 15,
      message: expect.stringContaining('indent'),
    });
  });
});

describe('a name that other YAML tools would not read as text', () => {
  test.each([
    ['no', 'the boolean false'],
    ['on', 'the boolean true'],
    ['null', 'no value'],
    ['010', 'a number'],
    ['1e3', 'a number'],
    ['2026-01-02', 'a date'],
  ])('%s needs quotes', (name, meaning) => {
    const problems = problemsIn(`${MINIMAL}tenants: { ${name}: { slot: 1, nodes: { ${name}: {} } } }`);
    const expected = { message: expect.stringContaining(meaning), mend: `Put it in quotes: "${name}".` };
    expect(problems).toMatchObject([expected, expected]);
  });

  test('42 needs none', () => {
    expect(Object.keys(labWith('tenants: { 42: { slot: 1 } }').tenants)).toEqual(['42']);
  });
});

describe('a host in capitals, or with a last dot', () => {
  test.each([
    (host) => `proxy: { allow: [${host}] }`,
    (host) => `cluster: { tunnel: { image: ${host}/team/image:V1 } }`,
    (host) => `kerberos: { realm: ${host}, kdc: ${host}, user: admin }`,
    (host) => `openshift: { version: "4.19", baseDomain: ${host}, mirrors: { ${host}/a: ${host}/b } }`,
    (host) =>
      `company: { transitGateway: tgw-0123abcd, ranges: [172.16.0.1], servers: { ${host}: 172.16.0.1 } }`,
  ])('is the plain host in case %#', (text) => {
    expect(labWith(text('Corp.EXAMPLE.com.'))).toEqual(labWith(text('corp.example.com')));
  });

  test('cannot be a key beside the plain host', () => {
    const servers = '{ a.example: 172.16.0.1, A.example.: 172.16.0.2 }';
    const text = `company: { transitGateway: tgw-0123abcd, ranges: [172.16.0.0/24], servers: ${servers} }`;
    expect(problemsIn(MINIMAL + text)).toMatchObject([
      { message: 'This is a.example again, spelt another way.' },
    ]);
  });
});

describe('past a limit', () => {
  const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1));
  const tenants = (count) => `tenants:\n${numbered(count, (n) => `  t${n}: { slot: ${n} }`).join('\n')}`;

  test('50 tenants fit, and more are refused in one message', () => {
    expect(Object.keys(labWith(tenants(50)).tenants)).toHaveLength(50);
    expectOneProblem(MINIMAL + tenants(400), 'tenants', 'Move 350 to another lab');
  });

  test.each([
    ['nodes', tenant(`nodes: { ${numbered(5001, (n) => `n${n}: `).join(', ')} }`), 'tenants', '5001 nodes'],
    ['entries', `tags: { ${numbered(5001, (n) => `t${n}: x`).join(', ')} }`, 'tags', '5001 entries'],
    ['text', `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(101)}]`, '', 'over 10 MB of text'],
  ])('too many %s are refused in one message', (_case, text, path, words) => {
    expectOneProblem(MINIMAL + text, path, words);
  });

  test('only the first faults are shown', () => {
    const text = MINIMAL + numbered(2000, (n) => `key${n}: x`).join('\n');
    expect(problemsIn(text)).toHaveLength(31);
    expect(() => parseEnvironment('lab', text)).toThrow(/key30:[^]*More faults follow/);
  });
});

test('a tag whose accents macOS saved apart is refused for that reason', () => {
  expectOneProblem(`${MINIMAL}tags: { owner: ${'René'.normalize('NFD')} }`, 'tags.owner', 'NFC');
});
