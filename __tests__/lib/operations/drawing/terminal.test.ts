import { inRuns } from '../../../../lib/base/lists';
import { allHosts } from '../../../../lib/model/plan/hosts';
import { drawingOf } from '../../../../lib/operations/drawing/model';
import { toTerminal } from '../../../../lib/operations/drawing/terminal';
import { findingsWithBroken, PLANS } from './labs';

const draw = (plan, findings?) => toTerminal(drawingOf(plan, findings));
const rows = (plan, findings?) =>
  draw(plan, findings).map((line) => line.replace(/^│? +/, '').replace(/ +/g, ' '));

describe.each(Object.entries(PLANS))('%s', (_, plan) => {
  test('stays within 100 columns, with marks too', () => {
    expect([...draw(plan), ...draw(plan, [])].filter((line) => line.length > 100)).toEqual([]);
  });

  test("shows each host and each path's port, with its tenant", () => {
    const whole = draw(plan).join('\n');
    const blocks = whole.split(/^│ (?=\S)/m);
    const textOf = (tenant) => (tenant ? blocks.find((block) => block.startsWith(`${tenant}: `)) : whole);
    for (const { id, tenant } of allHosts(plan))
      expect(textOf(tenant)).toMatch(new RegExp(`\\[${id.split('/').at(-1)}[ \\]]`));
    for (const { from, to, purpose, port } of plan.paths) {
      const tenant = plan.groups[from.group]?.tenant ?? plan.groups[to.group]?.tenant;
      expect(textOf(tenant)).toMatch(new RegExp(`${purpose} [^─]*\\b${port}\\b`));
    }
  });
});

test('a chain reads from the outside in', () => {
  const lines = rows(PLANS.example);
  const start = lines.findIndex((line) => line.startsWith('org1: '));
  expect(lines.slice(start, start + 8)).toEqual([
    'org1: 10.0.128.0/23, slot 1, namespace dev--org1',
    'in 198.51.100.0/24 ─ssh 22─> hop1',
    'public [hop1 10.0.0.11]',
    'private hop1 ─ssh 22─> [hop2 10.0.128.4] ─ssh 22─> [hop3 10.0.128.5]',
    'hop3 ─ssh 22─> [hop4 10.0.128.6] ─ssh 22─> [hop5 10.0.128.7] ─ssh 2222─> [nodes]',
    'nodes [web1] t3.micro, SSH 2222',
    'out hop1..hop5, nodes ─proxy 3128─> proxy',
    'nodes ─puppet 8140 via proxy─> puppet.example.com',
  ]);
});

test('names zones, buckets, presets, the company and what nodes join', () => {
  expect([...rows(PLANS.mixed), ...rows(PLANS.peering), ...rows(PLANS.long)]).toEqual(
    expect.arrayContaining([
      expect.stringContaining('zone us-east-1d'),
      'nodes ─s3 443─> S3 (one-bucket, two-bucket)',
      'allow www.example.com, the openshift preset',
      'within nodes ─internal 5432; puppet 8140─> nodes',
      'nodes ─puppet 8140─> own/nodes',
      'domain corp.example.com',
      'nodes ─puppet 8140─> company 172.16.0.10/32 (puppet.corp.example.com)',
      'puppet web1, web2 (production)',
      'octopus web1, web2 (polling; Development; lab)',
    ]),
  );
});

test('marks hosts and groups, and names the checks that failed', () => {
  const findings = findingsWithBroken(PLANS.example, 'org1/hop2').map((finding) =>
    finding.check === 'org2/nodes' ? { ...finding, status: 'failed' } : finding,
  );
  expect(rows(PLANS.example, findings)).toEqual(
    expect.arrayContaining([
      'public [hop1 10.0.0.11 ok]',
      'private hop1 ─ssh 22─> [hop2 10.0.128.4 FAIL] ─ssh 22─> [hop3 10.0.128.5 skip]',
      'FAIL hop2: login',
      'skip hop3..hop5, web1: login',
      'private hop1 ─ssh 22─> [nodes, group FAIL]',
      'FAIL security groups: org2/nodes',
      'ok network: default routes',
    ]),
  );
});

test('a run of names hides no gap', () => {
  expect(inRuns(['a/h8', 'a/h9', 'a/h10', 'a/h12', 'a/h13', 'b/h14', 'n0', 'n0', 'n0'])).toEqual([
    'a/h8..h10',
    'a/h12',
    'a/h13',
    'b/h14',
    'n0',
    'n0',
    'n0',
  ]);
});
