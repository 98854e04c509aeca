import { SshError } from '../../../../lib/clients/ssh/errors';
import { labSpec } from '../../../../lib/lab/access/tunnel-spec';
import { labOf } from '../../../support/plans';

const HOST_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';
const existing = { address: '198.51.100.9', user: 'me', hostKey: HOST_KEY };
const lab = labOf({
  cluster: undefined,
  tenants: { org1: { slot: 1, jumphosts: [existing, {}, {}], nodes: { web1: {} } } },
});
const logins = ({ hops }) => hops.map(({ name, privateKeys }) => [name, ...privateKeys]);

test("a tenant passes its whole chain, and the operator starts at the lab's own hops", () => {
  expect(logins(labSpec(lab, 'org1', false))).toEqual([
    ['org1/hop1'],
    ['org1/hop2', expect.stringContaining('jump')],
    ['org1/hop3', expect.stringContaining('jump')],
  ]);
  expect(logins(labSpec(lab, 'org1', true))).toEqual([
    ['org1/hop2', 'private:operator'],
    ['org1/hop3', 'private:operator'],
  ]);
});

test("it listens on the tenant's port, and knows remedies", () => {
  const { socks, explain } = labSpec(lab, 'org1', false);
  expect(socks).toEqual({ host: '127.0.0.1', port: 28701 });
  expect(explain(new SshError('org1/hop2', 'refused', 'no'))).toMatch(/Remedy: sshd is not listening/);
});

test('an unknown tenant is answered with the known ones', () => {
  expect(() => labSpec(lab, 'org9', false)).toThrow('"org9" is no tenant of dev. Use one of: org1');
});
