import { allHosts } from '../../../../lib/model/plan/hosts';
import { toMermaid } from '../../../../lib/operations/drawing/mermaid';
import { label } from '../../../../lib/operations/drawing/mermaid-text';
import { drawingOf } from '../../../../lib/operations/drawing/model';
import { findingsWithBroken, PLANS } from './labs';

const decoded = (text) => text.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)));

function chartOf(plan, findings?) {
  const text = toMermaid(drawingOf(plan, findings));
  const nodes = [...text.matchAll(/^ +(n\d+)[[(>]+"(.*)"[\])]+(?::::(\w+))?$/gm)].map(
    ([, id, words, status]) => ({
      id,
      text: decoded(words.replaceAll('<br>', ' ')),
      status,
    }),
  );
  const byId = new Map(nodes.map((node) => [node.id, node.text]));
  const edges = [...text.matchAll(/^ +(.+) (-->|-\.->)\|"(.*)"\| (.+)$/gm)].map(
    ([, from, line, words, to]) => ({
      from: byId.get(from),
      to: byId.get(to),
      line,
      text: words,
    }),
  );
  return { text, nodes, edges, node: (start) => nodes.find((node) => node.text.startsWith(`${start} `)) };
}

test.each(Object.entries(PLANS))(
  "%s is within Mermaid's limits, and each edge joins two nodes",
  (_, plan) => {
    for (const { text, nodes, edges } of [chartOf(plan), chartOf(plan, [])]) {
      expect(text.length).toBeLessThan(50_000);
      expect(edges.length).toBeLessThan(500);
      expect(edges.filter(({ from, to }) => !from || !to)).toEqual([]);
      expect(new Set(nodes.map(({ id }) => id)).size).toBe(nodes.length);
      for (const { purpose, port } of plan.paths)
        expect(edges.some((edge) => edge.text.includes(purpose) && edge.text.includes(port))).toBe(true);
    }
  },
);

test.each(Object.entries(PLANS).filter(([, { hosts }]) => Object.keys(hosts).length < 100))(
  '%s is drawn in full',
  (_, plan) => {
    const { node, edges } = chartOf(plan);
    for (const { id, role, group } of allHosts(plan))
      expect(node(role === 'node' && group ? group : id)?.text).toContain(id.split('/').at(-1));
    const pairs = new Set(edges.map(({ from, to }) => `${from.split(' ')[0]} ${to.split(' ')[0]}`));
    const between = plan.paths.filter(({ from, to }) => from.group && to.group);
    expect(between.filter(({ from, to }) => !pairs.has(`${from.group} ${to.group}`))).toEqual([]);
    expect(node('Folded:')).toBeUndefined();
  },
);

test('zones are subgraphs, with what is public and what is private in them', () => {
  expect(chartOf(PLANS.example).text).toMatch(
    /subgraph n\d+ \["zone 2"\]\n +subgraph n\d+ \["public"\]\n.*org2\/hop1.*\n +end\n +subgraph n\d+ \["private, org2.*\n.*db1/,
  );
});

test('no name stands outside quotes', () => {
  const words = chartOf(PLANS.awkward)
    .text.replace(/"[^"]*"|^ +(subgraph|end$)/gm, '')
    .match(/\w+/g);
  expect(words.filter((word) => !/^n\d+$/.test(word))).toEqual(['flowchart', 'LR']);
});

test.each([
  'a"] --> b["',
  '<b>&amp;#35;',
  '`*a*_b_` %%{init}%% $$x$$',
  'direction TB',
  'style a:#f;',
  'fa:fa-car',
  '1. www.a.com',
])('%s stays text', (text) => {
  const inner = label([text]).slice(1, -1);
  expect(decoded(inner)).toBe(text);
  expect(inner.replace(/#\d+;/g, '?')).not.toMatch(/["<>&#;`*_%$[\]]|direction|style|fa:fa|www\.|^1\./);
});

test('a failed hop is red and names its check, and those behind it are grey', () => {
  const { node, text } = chartOf(PLANS.example, findingsWithBroken(PLANS.example, 'org1/hop4'));
  expect(['hop3', 'hop4', 'hop5', 'nodes'].map((name) => node(`org1/${name}`).status)).toEqual([
    'passed',
    'failed',
    'skipped',
    'skipped',
  ]);
  expect(node('org1/hop4').text).toContain('FAIL (login)');
  expect(text).toMatch(/classDef failed /);
});

test('a sound group does not pass the endpoints in it', () => {
  const { node } = chartOf(PLANS.ssm, findingsWithBroken(PLANS.ssm, 'org1/hop1'));
  expect(node('ssm-endpoints')).toMatchObject({
    text: expect.stringContaining('group ok'),
    status: undefined,
  });
});

test.each([
  ['many hops', 'middle hops'],
  ['many tenants', "tenant's private hosts"],
  ['largest', 'tenants of a zone'],
])('%s is folded, says so, and keeps a failure in sight', (name, note) => {
  const { node, nodes } = chartOf(PLANS[name], findingsWithBroken(PLANS[name], 'org9/hop2'));
  expect(node('Folded:').text).toContain(note);
  expect(nodes.filter(({ status }) => status === 'failed')).toMatchObject([
    { text: expect.stringMatching(/FAIL \(login\): org9\/hop2|^org9\/hop2 .*FAIL \(login\)/) },
  ]);
});
