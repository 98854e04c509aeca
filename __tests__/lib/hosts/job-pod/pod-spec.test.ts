import { awxTenant } from '../../../../lib/operations/container-groups/awx/tenant';
import { labOf } from '../../../support/plans';

test.each([
  [{}, 20],
  [{ pods: 100 }, 26],
  [{ cpu: 0.9 }, 3],
  [{ cpu: '899m' }, 2],
  [{ memory: '1Gi' }, 6],
  [{ memory: '1G' }, 5],
  [{ cpu: '100m' }, 1],
])('with the quota %j, AWX starts %i jobs at once', (quota, jobs) => {
  expect(awxTenant(labOf({ cluster: { quota } }), 'org1', { token: '' }).maxJobs).toBe(jobs);
});
