import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { SshError } from '../../../../lib/clients/ssh/errors';
import { ChainChecks } from '../../../../lib/operations/verify/chain-checks';
import { labOf } from '../../../support/plans';

const lab = labOf();
const { hosts, tenants } = lab.manifest.plan;
const { hops, nodes } = tenants.org1;

afterEach(() => jest.restoreAllMocks());

/** The tenant's login to a node, where the first attempt to reach the first hop gets no answer. */
function loginAfterSilence(waitMs) {
  jest
    .spyOn(SshConnection, 'open')
    .mockRejectedValueOnce(new SshError(hops[0], 'timeout', 'no answer'))
    .mockImplementation(async (target) => ({ target, exec: async () => ({ code: 0 }) }));
  return new ChainChecks(lab, undefined, waitMs).of(hosts[nodes[0]])['tenant login']();
}

test("the tenant tries again, since the runner's rule may not be in force yet", async () => {
  expect(await loginAfterSilence(60_000)).toMatchObject({ status: 'passed' });
});

test('with --wait 0, the tenant tries once', async () => {
  await expect(loginAfterSilence(0)).rejects.toThrow(`${hops[0]}: timeout`);
});
