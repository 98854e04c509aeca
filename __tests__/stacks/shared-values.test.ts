import { proxyClients } from '../../lib/model/plan/clients';
import { enrolInPuppet } from '../../lib/operations/enrol/puppet/enrol';
import { planOf, SERVERS } from '../support/plans';
import { synth } from '../support/synth';

const many = (make) => Array.from({ length: 100 }, (_, index) => make(index));
const labOfSize = (count) => ({
  puppet: { ...SERVERS.puppet, facts: Object.fromEntries(many((n) => [`fact${n}`, `lab-wide-fact-${n}`])) },
  octopus: {
    ...SERVERS.octopus,
    roles: many((n) => `lab-wide-role-${n}`),
    environments: many((n) => `lab-wide-stage-${n}`),
  },
  proxy: { allow: many((n) => `lab-wide-site-${n}.example.com`) },
  tenants: Object.fromEntries(
    many((n) => n)
      .slice(0, count)
      .map((n) => [
        `t${n}`,
        {
          slot: n + 1,
          allow: n === 0 ? ['tenant-wide-0.example.com'] : [],
          nodes: Object.fromEntries(many((m) => [`n${m}`, {}]).slice(0, count)),
        },
      ]),
  ),
});
const copiesIn = (value) =>
  ['lab-wide-fact-0', 'lab-wide-role-0', 'lab-wide-stage-0', 'lab-wide-site-0', 'tenant-wide-0'].map(
    (text) => JSON.stringify(value).split(text).length - 1,
  );

test('the Plan holds each shared value once', () => {
  expect(copiesIn(planOf(labOfSize(3)))).toEqual([1, 1, 1, 1, 1]);
});

test('more tenants and nodes add no copy to the manifest or to the inputs of steps', () => {
  expect(copiesIn(synth(labOfSize(3)).lab)).toEqual(copiesIn(synth(labOfSize(1)).lab));
});

describe.each(['today', 'in release 0.1.0'])('from a Plan as it is stored %s', (when) => {
  const plan = planOf({
    puppet: { ...SERVERS.puppet, facts: { site: 'lab', tier: 'lab' } },
    tenants: {
      a: { slot: 1, allow: ['own.example.org'], nodes: { n: { puppet: { facts: { tier: 'own' } } } } },
    },
  });
  const host = plan.hosts['a/n'];
  if (when !== 'today') {
    delete plan.puppet.factsJson;
    host.puppet.facts = { site: 'lab', tier: 'own' };
    plan.tenants.a.allow = ['.quay.io', 'example.com', 'own.example.org'];
  }

  test("a node gets the lab's facts under its own", async () => {
    for (const name of ['PUPPET_CA', 'PUPPET_CERT', 'PUPPET_KEY']) process.env[name] = '-----BEGIN X-----';
    const system = { setUpAgent: (_connection, { facts }) => Promise.reject(JSON.parse(facts)) };
    const node = { plan, host, system, instance: {}, dialTo: () => undefined, downloading: (work) => work() };
    await expect(enrolInPuppet(node, plan.puppet, host.puppet, {})).rejects.toEqual({
      site: 'lab',
      tier: 'own',
      hoplab: {},
    });
  });

  test("a tenant gets the lab's domains and its own", () => {
    expect(proxyClients(plan)[0].allow.slice(0, 3)).toEqual(['.quay.io', 'example.com', 'own.example.org']);
  });
});

test('a change of a shared fact or role enrols the nodes again', () => {
  const watched = (change) => {
    const { enrol_watched: nodes, octopus_roles: roles } = synth({ ...SERVERS, awx: undefined, ...change })
      .lab.locals;
    return JSON.stringify(nodes).replaceAll('"${local.octopus_roles}"', JSON.stringify(roles));
  };
  const changes = [
    {},
    ...['x', 'y'].map((a) => ({ puppet: { ...SERVERS.puppet, facts: { a } } })),
    { octopus: { ...SERVERS.octopus, roles: ['other'] } },
  ];
  expect(new Set(changes.map(watched)).size).toBe(4);
});
