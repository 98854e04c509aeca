import { estimateVcpus, needsOf, quotaWarnings } from '../../../../lib/model/plan/quotas';
import { LAYOUTS, planOf } from '../../../support/plans';

const layout = (isWanted) =>
  Object.values(LAYOUTS)
    .map((settings) => planOf(settings))
    .find(isWanted);

test('a lab needs a VPC, a gateway and two vCPUs for each small host', () => {
  expect(needsOf(planOf())).toEqual({ vpcs: 1, gateways: 1, vcpus: 18 });
});

test('PrivateLink takes a second VPC, and a lab with no public subnet takes no gateway', () => {
  expect(needsOf(layout(({ egress }) => egress === 'privatelink')).vpcs).toBe(2);
  const plan = planOf();
  const subnets = Object.entries(plan.subnets).filter(([, { table }]) => table === 'private');
  expect(needsOf({ ...plan, subnets: Object.fromEntries(subnets) }).gateways).toBeUndefined();
});

test("an OpenShift cluster's machines count", () => {
  const plan = planOf();
  expect(needsOf({ ...plan, openshift: { workers: 2, workerSize: 'm5.2xlarge' } }).vcpus).toBe(18 + 16 + 16);
});

test.each([
  ['t2.micro', 1],
  ['t4g.medium', 2],
  ['m7g.medium', 1],
  ['m5.large', 2],
  ['m5.xlarge', 4],
  ['c5.12xlarge', 48],
])('%s has %i vCPUs', (type, vcpus) => expect(estimateVcpus(type)).toBe(vcpus));

test('some families have quotas of their own', () => {
  const sizes = ['g5.xlarge', 'inf2.xlarge', 'trn1.2xlarge', 'i4i.large', 't3.micro'];
  const hosts = Object.fromEntries(sizes.map((size) => [size, { size }]));
  expect(needsOf({ ...planOf(), hosts })).toEqual({ vpcs: 1, gateways: 1, vcpus: 4, g: 4, inf: 4, trn: 8 });
});

test('the warning names the first quota, and the one that lasts', () => {
  expect(quotaWarnings(planOf())).toEqual([
    expect.stringMatching(
      /no such lab fits.*vCPUs \(18 a lab, of 5\) run out first.*VPCs \(1 a lab.* allow 4\./,
    ),
  ]);
  expect(
    quotaWarnings({ ...layout(({ egress }) => egress === 'privatelink'), hosts: {}, openshift: undefined }),
  ).toEqual([expect.stringMatching(/2 such labs fit in a region: VPCs \(2 a lab/)]);
});
