import { parallelismFor, parallelismWarnings } from '../../../../lib/model/plan/parallelism';
import { planOf, SERVERS } from '../../../support/plans';

const GB = 2 ** 30;
/** With the proxy and the hop, it has two hosts more. */
const withNodes = (length, settings = {}) =>
  planOf({
    ...settings,
    tenants: { a: { slot: 1, nodes: Object.fromEntries(Array.from({ length }, (_, n) => [`n${n}`, {}])) } },
  });
afterEach(() => delete process.env.CDKTF_TERRAFORM_PARALLELISM);

test('all hosts start in one wave, up to what EC2 can take', () => {
  expect([1, 48, 200].map((nodes) => parallelismFor(withNodes(nodes), 2 * GB))).toEqual([13, 60, 64]);
});

test("a lab that would run many steps at once is held to the machine's memory", () => {
  expect([1, 4, 64].map((memory) => parallelismFor(withNodes(48, SERVERS), memory * GB))).toEqual([
    10, 16, 30,
  ]);
  expect(parallelismFor(withNodes(2, SERVERS), GB)).toBe(14);
});

test('a large lab has a warning about cdktf until the variable is set', () => {
  expect(parallelismWarnings(withNodes(48))).toEqual([]);
  expect(parallelismWarnings(withNodes(49))).toEqual([expect.stringMatching(/hoplab deploy.*=30/)]);
  process.env.CDKTF_TERRAFORM_PARALLELISM = '20';
  expect(parallelismWarnings(withNodes(49))).toEqual([]);
});
