import { allHosts } from '../../../../lib/model/plan/hosts';
import { drawingOf } from '../../../../lib/operations/drawing/model';
import { arrowLabels } from '../../../../lib/operations/drawing/words';
import { findingsWithBroken, PLANS } from './labs';

const boxesOf = ({ areas }) => areas.flatMap(({ sections }) => sections.flatMap(({ boxes }) => boxes));
const marksOf = (drawing) =>
  Object.fromEntries(
    boxesOf(drawing).flatMap(({ members }) => members.map(({ name, mark }) => [name, mark])),
  );

function arrowsOf(plan) {
  const drawing = drawingOf(plan);
  const names = new Map([
    ...boxesOf(drawing).map(({ id, name }) => [id, name]),
    ...drawing.outside.map(({ id, names }) => [id, names.join(' + ')]),
  ]);
  return drawing.arrows.map((arrow) => ({ ...arrow, from: names.get(arrow.from), to: names.get(arrow.to) }));
}

describe.each(Object.entries(PLANS))('%s', (_, plan) => {
  test('has each host once, in its zone and tier', () => {
    const drawn = drawingOf(plan).areas.flatMap(({ sections, inEgressVpc }, zone) =>
      boxesOf({ areas: [{ sections }] }).flatMap(({ members, tier }) =>
        members.map(({ name }) => ({ name, tier, zone: inEgressVpc ? 0 : zone })),
      ),
    );
    for (const { id, subnet } of allHosts(plan)) {
      const { zone, table } = plan.subnets[subnet] ?? {};
      const place = subnet
        ? { zone, tier: table === 'private' ? 'private' : 'public' }
        : { tier: 'existing' };
      expect(drawn.filter(({ name }) => name === id)).toMatchObject([place]);
    }
  });

  test("has the Plan's paths and no other, each between its own parties", () => {
    const drawn = arrowsOf(plan).flatMap(({ from, to, paths }) => paths.map((path) => ({ from, to, path })));
    expect(drawn.map(({ path }) => JSON.stringify(path)).sort()).toEqual(
      plan.paths.map((path) => JSON.stringify(path)).sort(),
    );
    const standsFor = (name, { group, cidr, domain }) => {
      if (group) return name === group;
      const address = plan.existing[name]?.address;
      if (address) return domain === address || cidr === `${address}/32`;
      return (plan.subnets[name]?.cidr ?? name).includes(cidr ?? domain ?? 'S3');
    };
    expect(
      drawn.filter(({ from, to, path }) => !standsFor(from, path.from) || !standsFor(to, path.to)),
    ).toEqual([]);
  });
});

test('a path that is taken from the Plan leaves the picture', () => {
  const paths = PLANS.example.paths.filter(({ to }) => to.group !== 'org1/hop3');
  expect(arrowsOf(PLANS.example).map(({ to }) => to)).toContain('org1/hop3');
  expect(arrowsOf({ ...PLANS.example, paths }).map(({ to }) => to)).not.toContain('org1/hop3');
});

test('existing hosts end paths, and steps from them are links', () => {
  const texts = arrowsOf(PLANS.mixed).map(
    (arrow) => `${arrow.from} ${arrow.link ? '..' : '--'} ${arrowLabels(arrow)} > ${arrow.to}`,
  );
  expect(texts).toEqual(
    expect.arrayContaining([
      'both/hop1 .. ssh 22 > both/hop2',
      'both/hop2 -- ssh 22 > both/hop3',
      'both/hop3 .. winrm 5985 > both/win',
      'mirror -- ssh 22 > theirs/hop1',
      'ad/hop1 -- ssh 22 > ad/old',
      expect.stringMatching(
        /^ad\/nodes -- domain 53, .*49152-65535, 53\/udp.* > 172.16.0.5\/32 \+ 172.16.0.6\/32$/,
      ),
    ]),
  );
});

describe('marks', () => {
  const plan = PLANS.example;

  test('there are none without findings', () => {
    expect(Object.values(marksOf(drawingOf(plan))).filter(Boolean)).toEqual([]);
  });

  test('a failed hop is marked, and what lies behind it is skipped', () => {
    expect(marksOf(drawingOf(plan, findingsWithBroken(plan, 'org1/hop4')))).toMatchObject({
      'org1/hop3': { status: 'passed' },
      'org1/hop4': { status: 'failed', checks: ['login'] },
      'org1/hop5': { status: 'skipped' },
      'org1/web1': { status: 'skipped' },
      'org2/db1': { status: 'passed' },
    });
  });

  test('only what was checked in full has passed', () => {
    const drawing = drawingOf(plan, [
      { place: 'proxy', check: 'login', status: 'passed' },
      { place: 'proxy', check: 'boot', status: 'skipped' },
      { place: 'security groups', check: 'read from AWS', status: 'failed' },
    ]);
    expect(marksOf(drawing)).toMatchObject({
      proxy: { status: 'skipped', checks: ['boot'] },
      'org2/db1': { status: 'skipped', checks: ['not checked'] },
    });
    expect(boxesOf(drawing).filter(({ group }) => group)).toEqual([]);
    expect(drawing.results).toMatchObject([
      { place: 'security groups', checks: { failed: ['read from AWS'] } },
    ]);
  });
});
