import { Chain } from '../../../../lib/clients/ssh/chain';
import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { SshError } from '../../../../lib/clients/ssh/errors';
import { remedyFor } from '../../../../lib/lab/access/remedies';
import { loginAfterRestart } from '../../../../lib/operations/enrol/restart';
import { planOf } from '../../../support/plans';

afterEach(() => jest.restoreAllMocks());

/** Logs in to a node, and again after a restart during which logins fail with these errors. */
async function restart(...errors) {
  const [before, after] = [{ close: jest.fn() }, {}];
  const open = jest.spyOn(SshConnection, 'open').mockResolvedValue(after).mockResolvedValueOnce(before);
  for (const error of errors) open.mockRejectedValueOnce(error);
  const tunnel = new Chain((name) => ({ name }));
  await tunnel.connect('a/win');
  return { before, after, login: await loginAfterRestart(tunnel, 'a/win', 0) };
}

test('a node that is restarting is waited for, and the old login is closed', async () => {
  const errors = ['dropped', 'timeout', 'refused'].map((failure) => new SshError('a/win', failure, ''));
  const { before, after, login } = await restart(...errors);
  expect(login).toBe(after);
  expect(before.close).toHaveBeenCalled();
});

test.each([new SshError('a/win', 'host key', ''), new SshError('a/hop1', 'dropped', '')])(
  'the wait ends at "%s"',
  (error) => expect(restart(error)).rejects.toBe(error),
);

test("a refused login points to the domain's policy only on a Windows node that joins one", () => {
  const domainJoin = {
    domain: 'corp.example',
    controllers: ['192.0.2.1'],
    user: 'u',
    password: { variable: 'P' },
  };
  const nodes = { win: { os: 'windows' }, web: {} };
  const plan = planOf({ tenants: { a: { slot: 1, domainJoin, nodes }, b: { slot: 2, nodes } } });
  const blamesDomain = (host) => remedyFor(plan, new SshError(host, 'login', '')).includes('domainJoin.ou');
  expect(['a/win', 'a/web', 'b/win'].map(blamesDomain)).toEqual([true, false, false]);
});
