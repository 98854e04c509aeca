import { SshError } from '../../../../lib/clients/ssh/errors';
import { runChecks } from '../../../../lib/lab/findings';
import {
  expectClosed,
  forbiddenInOtherTenants,
  forbiddenInTenant,
} from '../../../../lib/operations/verify/closed-paths';
import { buildReport } from '../../../../lib/operations/verify/report';
import { planOf } from '../../../support/plans';

const plan = planOf();
const ids = (hosts) => hosts.map(({ id }) => id);

test('a hop is tried against all of its chain but the next hop', () => {
  expect(ids(forbiddenInTenant(plan, plan.hosts['org1/hop3']))).toEqual([
    'proxy',
    'org1/hop1',
    'org1/hop2',
    'org1/hop5',
    'org1/web1',
  ]);
  expect(ids(forbiddenInTenant(plan, plan.hosts['org2/hop1']))).toEqual(['proxy']);
});

test("a host is tried against another tenant's hops and nodes, if there is one", () => {
  expect(ids(forbiddenInOtherTenants(plan, plan.hosts['org1/web1'], 'org1'))).toEqual([
    'org2/hop1',
    'org2/db1',
  ]);
  const alone = planOf({ tenants: { a: { slot: 1 } } });
  expect(forbiddenInOtherTenants(alone, alone.hosts['a/hop1'], 'a')).toEqual([]);
});

/** Its own closed port ends in `ownPort`, and every other probe as `probe` says. */
const sourceWith = (probe, ownPort) => ({
  target: { name: 'org1/web1' },
  forward: ({ name }) =>
    name === 'org1/web1' ? Promise.reject(new SshError(name, ownPort, 'detail')) : probe(),
});

test('silence from a stalled connection proves nothing', async () => {
  const source = sourceWith(() => new Promise(() => {}), 'timeout');
  const closed = expectClosed(plan, source, [{ name: 'org2/db1', address: '10.0.131.9', port: 22 }]);
  await expect(closed).rejects.toMatchObject({ host: 'org1/web1', failure: 'timeout' });
});

test.each([
  ['org2/db1', 'timeout', 'passed'],
  ['org2/db1', 'unreachable', 'passed'],
  ['org2/db1', 'refused', 'failed'],
  ['org2/db1', 'unknown name', 'failed'],
  ['org1/web1', 'forwarding denied', 'failed'],
  ['org1/web1', 'dropped', 'failed'],
])('a probe that ends in "%s: %s" has %s', async (host, failure, status) => {
  const source = sourceWith(() => Promise.reject(new SshError(host, failure, 'detail')), 'refused');
  const probe = () => expectClosed(plan, source, [{ name: 'org2/db1', address: '10.0.131.9', port: 22 }]);
  expect(await runChecks(plan, 'org1/web1', { probe })).toMatchObject([{ status }]);
});

test('a check behind a broken hop is not made, and the lab is not verified', async () => {
  const login = () => Promise.reject(new SshError('org1/hop3', 'refused', 'detail'));
  const findings = await runChecks(plan, 'org1/hop4', { login });
  expect(buildReport('dev', findings, 0)).toMatchObject({
    ok: false,
    counts: { passed: 0, failed: 0, skipped: 1 },
  });
});
