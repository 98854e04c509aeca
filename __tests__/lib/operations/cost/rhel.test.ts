import { estimateCost } from '../../../../lib/operations/cost/estimate';
import { formatCost } from '../../../../lib/operations/cost/format-cost';
import { planOf } from '../../../support/plans';

const costOf = (nodes) => estimateCost(planOf({ tenants: { a: { slot: 1, nodes } } }));
const feeIn = ({ lines }) => lines.find(({ item }) => item.startsWith('RHEL'));

test("RHEL's fee is counted by the vCPU, and is all that sets it apart from Rocky", () => {
  const [rhel, rocky] = ['rhel-9', 'rocky-9'].map((image) =>
    costOf({ small: { image }, large: { image, size: 't3.xlarge' } }),
  );
  expect(feeIn(rhel)).toMatchObject({ arithmetic: '6 x $0.0144/h x 730 h', monthly: 63.07 });
  expect(feeIn(rocky)).toBeUndefined();
  expect(rhel.monthly - rocky.monthly).toBeCloseTo(63.07);
});

test.each([
  ['RHEL-9.6*-Hourly2-GP3', 21.02],
  ['RHEL-9.6*-Access2-GP3', undefined],
])("Red Hat's image %s has a fee of %s", (name, fee) => {
  expect(feeIn(costOf({ n: { image: { owner: '309956199498', name } } }))?.monthly).toBe(fee);
});

test('the fee of a host with more than 8 vCPUs is named as not priced', () => {
  const cost = costOf({ n: { image: 'rhel-9', size: 'm7i.4xlarge' } });
  expect(feeIn(cost)).toBeUndefined();
  expect(formatCost(cost).join('\n')).toMatch(/RHEL licence +1 x unknown +not priced\n.*at least/s);
});
