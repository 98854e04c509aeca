import { SshError } from '../../../../lib/clients/ssh/errors';
import { runChecks } from '../../../../lib/lab/findings';
import { buildReport } from '../../../../lib/operations/verify/report';
import { RuleProbes } from '../../../../lib/operations/verify/rule-probes';
import { labOf, planOf } from '../../../support/plans';

// udp-probes.real.test.ts sends real datagrams, and e2e/rules.slow.test.ts crosses the sandbox's security groups.
const sendProbes = jest.fn();
jest.doMock('../../../../lib/operations/verify/udp-probes', () => ({ sendProbes }));
const { RuleChecks } = jest.requireActual('../../../../lib/operations/verify/rule-checks');

const NODES = { web: { count: 2 }, app: {}, db: {} };
const RULES = [
  { from: 'web', to: 'app', ports: [8080, '9000-9010'] },
  { from: 'app', to: 'db', ports: [5432] },
  { from: 'web', to: 'db', ports: [8125], protocol: 'udp' },
];
const SOUND = /^(web\d app (8080|900\d|9010)|app db 5432|web\d db 8125\/udp)$/;
const sound = (path) => SOUND.test(path);

/** Verifies a network that lets through what `passes` accepts, as `<from> <to> <port>`. Nothing listens in it. */
async function findingsOf(passes, tenant = {}, down = undefined) {
  const { manifest } = labOf({ tenants: { a: { slot: 1, nodes: NODES, rules: RULES, ...tenant } } });
  const { plan } = manifest;
  const crosses = (from, to, port) => passes(`${from.slice(2)} ${to.slice(2)} ${port}`);
  const isWindows = (id) => plan.hosts[id].os === 'windows';
  sendProbes.mockReturnValue(async ({ from, to, port }) =>
    isWindows(to) ? undefined : crosses(from, to, `${port}/udp`),
  );
  const connect = async (id) => {
    if (id === down) throw new SshError(id, 'timeout', 'no answer');
    const forward = async ({ name, port }) => {
      const answers = name === id || (crosses(id, name, port) && !isWindows(name));
      throw new SshError(name, answers ? 'refused' : 'timeout', 'detail');
    };
    return { target: { name: id }, forward };
  };
  const checks = new RuleChecks(manifest, connect);
  const nodes = plan.tenants.a.nodes.filter((id) => id !== down);
  return (await Promise.all(nodes.map((id) => runChecks(plan, id, checks.of(id, 'a'))))).flat();
}
const lines = (findings, wanted) =>
  findings
    .filter(({ status }) => status === wanted)
    .map(({ place, check, detail }) => `${place}: ${check}: ${detail}`);

test('a sound lab passes though nothing listens', async () => {
  const findings = await findingsOf(sound);
  expect(lines(findings, 'passed')).toHaveLength(findings.length);
  expect(lines(findings, 'passed')).toEqual(
    expect.arrayContaining([
      'a/web2: rule web to app: it reaches a/app:8080, a/app:9000, a/app:9010',
      'a/web1: rule web to db: it reaches a/db:8125/udp',
      'a/app: rule app to db: it reaches a/db:5432',
      expect.stringMatching(/^a\/db: no other path: it cannot reach a\/app:5432/),
    ]),
  );
});

test.each([
  ['web2 app 8080', 'a/web2: rule web to app: it cannot reach a/app:8080'],
  ['web1 app 9010', 'a/web1: rule web to app: it cannot reach a/app:9010'],
  ['web1 db 8125/udp', 'a/web1: rule web to db: it cannot reach a/db:8125/udp'],
])('%s being shut fails its rule', async (shut, failure) => {
  expect(lines(await findingsOf((path) => path !== shut && sound(path)), 'failed')).toEqual([failure]);
});

test.each([
  ['past a tier', 'web1', 'db', '5432'],
  ['backwards', 'db', 'app', '5432'],
  ['below a range', 'web2', 'app', '8999'],
  ['above a range', 'web2', 'app', '9011'],
  ["on another's UDP port", 'app', 'db', '8125/udp'],
  ['within a group', 'web1', 'web2', '8080'],
])('a path that is open %s fails', async (_, from, to, port) => {
  const findings = await findingsOf((path) => path === `${from} ${to} ${port}` || sound(path));
  expect(lines(findings, 'failed')).toEqual([
    `a/${from}: no other path: it can reach a/${to}:${port}, which no rule permits`,
  ]);
});

test('a port of internalPorts is open to every node, whatever the rules say of it', async () => {
  const passes = (path) => path.endsWith(' 5432') || sound(path);
  expect(lines(await findingsOf(passes, { internalPorts: [5432] }), 'failed')).toEqual([]);
  expect(lines(await findingsOf(passes), 'failed')).toHaveLength(4);
});

test('the silence of a node that is down is not taken for a shut path', async () => {
  const findings = await findingsOf((path) => !path.includes('db') && sound(path), {}, 'a/db');
  expect(lines(findings, 'failed')).toEqual([]);
  expect(lines(findings, 'skipped')).toContain('a/web1: no other path: a/db failed (timeout)');
  expect(buildReport('dev', findings, 0).ok).toBe(false);
});

test('the silence of Windows neither passes nor fails', async () => {
  const findings = await findingsOf(sound, { nodes: { ...NODES, db: { os: 'windows' } } });
  expect(lines(findings, 'skipped')).toEqual([
    expect.stringMatching(/^a\/app: rule app to db: cannot try a\/db:5432, since Windows answers only/),
    expect.stringMatching(/^a\/web1: rule web to db: cannot try a\/db:8125\/udp, since only a Linux node/),
    expect.stringMatching(/^a\/web2: rule web to db: cannot try/),
  ]);
  expect(lines(findings, 'passed').join()).not.toContain('a/db:5432');
  expect(buildReport('dev', findings, 0).ok).toBe(true);
});

test('a tenant with no rules has no such checks', async () => {
  expect(await findingsOf(sound, { rules: [] })).toEqual([]);
});

test('every node of a large rule takes part, and the probes do not grow with the pairs', () => {
  const nodes = { web: { count: 60 }, app: { count: 40 } };
  const probes = new RuleProbes(planOf({ tenants: { a: { slot: 1, nodes, rules: [RULES[0]] } } }), 'a');
  const [[, open]] = probes.open();
  expect(new Set(open.flatMap(({ from, to }) => [from, to])).size).toBe(100);
  expect(open.length + probes.shut().length).toBeLessThan(60 * 40);
});
