import { toMermaid } from '../../../../lib/operations/drawing/mermaid';
import { drawingOf } from '../../../../lib/operations/drawing/model';
import { toTerminal } from '../../../../lib/operations/drawing/terminal';
import { planOf } from '../../../support/plans';

const plan = planOf({
  tenants: {
    shop: {
      slot: 1,
      nodes: {
        web: { count: 2, groups: ['front'], vars: { note: 'private' } },
        app: { instanceProfile: 'shop-app' },
        db: { disks: { data: { sizeGb: 100, mount: '/srv/data' }, spare: { sizeGb: 5 } } },
      },
      rules: [
        { from: 'web', to: 'app', ports: [8080, '9000-9010'] },
        { from: 'front', to: 'db', ports: [8125], protocol: 'udp' },
        { from: 'all', to: 'db', ports: [5432] },
      ],
      provision: [{ script: 'environments/shop/seed.sh', hosts: 'db' }],
      checks: {
        site: { hosts: 'web', url: 'http://localhost:8080/?token=private' },
        disk: { hosts: 'db', run: 'echo private' },
      },
    },
  },
});
const terminal = (findings?) => toTerminal(drawingOf(plan, findings)).join('\n').replace(/ +/g, ' ');

test.each([
  'web (count 2): web1, web2',
  'front: web1, web2',
  'db: data 100 GB at /srv/data, spare 5 GB raw',
  'app: shop-app',
  'seed.sh on',
  'site: fetch http',
  'disk: run a command on db',
  'rule 8080, 9000-9010',
  'rule 8125/udp',
])('both pictures show %s', (text) => {
  expect(terminal()).toContain(text);
  expect(toMermaid(drawingOf(plan)).replaceAll('<br>', ' ')).toContain(text);
});

test("neither shows a variable, a command or a URL's query", () => {
  expect(terminal() + toMermaid(drawingOf(plan))).not.toMatch(/=private|echo|note/);
});

test('a rule carries the worst result of its callers, among which a node that calls only itself is not', () => {
  const at = (node, check, status) => ({ place: `shop/${node}`, check, status });
  const picture = terminal([
    at('web1', 'rule web to app', 'passed'),
    at('web2', 'rule web to app', 'failed'),
    ...['web1', 'web2', 'app'].map((node) => at(node, 'rule all to db', 'passed')),
  ]);
  expect(picture).toMatch(/web ─rule 8080, 9000-9010.*FAIL/);
  expect(picture).toMatch(/all ─rule 5432.*ok/);
  expect(picture).toMatch(/front ─rule 8125\/udp.*skip/i);
});
