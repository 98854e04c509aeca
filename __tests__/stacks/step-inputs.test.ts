import { synth } from '../support/synth';

const SETTINGS = {
  mirror: {},
  proxy: { allow: ['example.com'], auth: true },
  tenants: {
    a: { slot: 1, nodes: { web: {}, win: { os: 'windows' } } },
    b: { slot: 2, nodes: { db: {} } },
  },
};

const withWeb = (web) => ({
  tenants: { ...SETTINGS.tenants, a: { slot: 1, nodes: { ...SETTINGS.tenants.a.nodes, web } } },
});

/** A set-up step runs again when its input changes, so these are the texts that decide it. */
function inputsOf(settings) {
  const { locals } = synth({ ...SETTINGS, ...settings }).lab;
  const steps = ['configure_exit', 'configure_tenant', 'configure_shared'];
  return Object.fromEntries(
    steps.flatMap((step) =>
      Object.entries(locals[`${step}_inputs`]).map(([key, input]) => [key, JSON.stringify(input)]),
    ),
  );
}

const before = inputsOf({});

test.each([
  ['tags', { tags: { team: 'blue' } }, []],
  ['windowsConnection', { windowsConnection: 'psrp' }, []],
  ['lifetime', { lifetime: '8h' }, []],
  ['aws.ignoreTags', { aws: { ignoreTags: ['owner'] } }, []],
  ["a node's disk", withWeb({ diskGb: 20 }), []],
  ["a node's packages", withWeb({ packages: ['git'] }), ['a', 'mirror']],
  ['proxy.allow', { proxy: { allow: ['example.org'], auth: true } }, ['proxy', 'mirror']],
  ['s3.buckets', { s3: { buckets: ['my-bucket'] } }, ['proxy', 'a', 'b', 'mirror']],
])('a change of %s sets up only the hosts that it concerns', (_, change, expected) => {
  const after = inputsOf(change);
  expect(Object.keys(after).filter((key) => after[key] !== before[key])).toEqual(expected);
});

test("a tenant's step gets no other tenant's secrets", () => {
  const { secrets } = JSON.parse(before.b);
  expect(secrets.proxyPasswords).toContain('in ["b"]');
  expect(secrets.adminPasswords).toContain('in []');
  expect(secrets.privateKeys).not.toContain('a/');
});
