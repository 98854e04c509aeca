import { parallelismFor, parallelismWarnings } from '../../../../lib/model/plan/parallelism';

const withHosts = (length) => ({ hosts: { ...Array.from({ length }, () => ({})) } });
afterEach(() => delete process.env.CDKTF_TERRAFORM_PARALLELISM);

test('a large lab gets more slots, and a warning until the variable is set', () => {
  expect([parallelismFor(withHosts(50)), parallelismWarnings(withHosts(50))]).toEqual([undefined, []]);
  expect(parallelismFor(withHosts(51))).toBe('30');
  expect(parallelismWarnings(withHosts(500))).toEqual([expect.stringMatching(/at least 13 minutes.*=30/)]);
  process.env.CDKTF_TERRAFORM_PARALLELISM = '20';
  expect(parallelismWarnings(withHosts(500))).toEqual([]);
});
