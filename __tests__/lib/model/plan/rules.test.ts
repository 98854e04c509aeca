import { rulesOf } from '../../../../lib/model/plan/rules';
import { planOf } from '../../../support/plans';

function rules(group, settings = {}) {
  const brief = (list) => list.map(({ port, peer }) => `${peer.cidr ?? peer.service}:${port}`);
  const { ingress, egress } = rulesOf(planOf(settings))[group];
  return { in: brief(ingress), out: brief(egress) };
}
const PROXY = '10.0.0.4/32:3128';

test('the first hop admits allowFrom, and reaches only the second hop and the proxy', () => {
  expect(rules('org1/hop1')).toEqual({ in: ['198.51.100.0/24:22'], out: ['10.0.128.4/32:22', PROXY] });
});

test('a later hop admits only the one before it', () => {
  expect(rules('org1/hop3')).toEqual({ in: ['10.0.128.4/32:22'], out: ['10.0.128.6/32:22', PROXY] });
});

test('nodes admit only the last hop, on their own port', () => {
  expect(rules('org1/hop5').out).toEqual(['10.0.129.0/24:2222', PROXY]);
  expect(rules('org1/nodes')).toEqual({ in: ['10.0.128.7/32:2222'], out: [PROXY] });
});

test("the proxy's rules do not grow with the tenants", () => {
  const tenants = Object.fromEntries(
    Array.from({ length: 50 }, (_, i) => [`t${i}`, { slot: i + 1, jumphosts: 10 }]),
  );
  expect(rules('proxy', { tenants })).toEqual({
    in: ['198.51.100.0/24:22', '10.0.0.0/16:3128'],
    out: ['0.0.0.0/0:80', '0.0.0.0/0:443'],
  });
});

test('internal ports and buckets open paths for the nodes alone', () => {
  const settings = {
    s3: { buckets: ['artifacts'] },
    tenants: { a: { slot: 1, internalPorts: [5432], nodes: { db: {} } } },
  };
  expect(rules('a/nodes', settings)).toEqual({
    in: ['10.0.0.11/32:22', '10.0.129.0/24:5432'],
    out: [PROXY, '10.0.129.0/24:5432', 's3:443'],
  });
  expect(rules('a/hop1', settings).out).toEqual(['10.0.129.0/24:22', PROXY]);
});
