import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { SshError } from '../../../../lib/clients/ssh/errors';
import { remedyFor } from '../../../../lib/lab/access/remedies';
import { placeOf } from '../../../../lib/lab/access/routes';
import { writeSshConfig } from '../../../../lib/lab/access/ssh-config';
import { labSpec } from '../../../../lib/lab/access/tunnel-spec';
import { labFacts } from '../../../../lib/operations/container-groups/lab-facts';
import { podContents } from '../../../../lib/operations/container-groups/pod-contents';
import { freePort } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { writeState } from './support';

const folder = scratchFolder();
const IPV6 = { entry: 'ipv6', egress: 'ipv6', proxy: undefined, allowFrom: ['2001:db8::/64'] };
const SSM = { entry: 'ssm', cluster: undefined, allowFrom: undefined };

beforeAll(() => {
  process.env.HOPLAB_HOME = folder;
});

function factsOf(lab) {
  writeState(folder, lab);
  return labFacts({ lab: 'dev', tenants: ['org1'], pullSecrets: [] });
}

test('with ipv6, only the first hop is dialled at its IPv6 address, by the operator and by pods', async () => {
  const lab = labOf(IPV6);
  const { 'org1/hop1': first, 'org1/hop2': second } = lab.manifest.instances;
  for (const { hops } of [labSpec(lab, 'org1', true), podContents(lab, lab.manifest.plan.tenants.org1)])
    expect(hops.slice(0, 2).map(({ address }) => address)).toEqual([first.ipv6Address, second.address]);
  expect(writeSshConfig(lab, 'operator').content).toContain(`HostName ${first.ipv6Address}\n`);
  expect(await factsOf(lab)).toMatchObject({
    problem: '',
    proxyAddress: '',
    tenants: { org1: { firstHops: [{ cidr: `${first.ipv6Address}/128`, port: 22 }] } },
  });
});

test('a first hop with no IPv6 address is named', () => {
  const lab = labOf(IPV6);
  lab.manifest.instances['org1/hop1'].ipv6Address = '';
  expect(() => placeOf(lab, 'org1/hop1', 'operator')).toThrow(/org1\/hop1: unreachable: .* no IPv6 address/);
});

test('an IPv6 address is in brackets beside its port', async () => {
  const port = await freePort();
  const target = { name: 'hop', address: '::1', port, user: 'me', privateKeys: [], hostKeys: [] };
  await expect(SshConnection.open(target)).rejects.toThrow(`[::1]:${port}`);
});

test("pods on the lab's own OpenShift dial the first hop at its private address", async () => {
  const lab = labOf({ openshift: { version: '4.19', baseDomain: 'example.com' } });
  const { address } = lab.manifest.instances['org1/hop1'];
  expect(podContents(lab, lab.manifest.plan.tenants.org1).hops[0].address).toBe(address);
  expect((await factsOf(lab)).tenants.org1.firstHops).toEqual([{ cidr: `${address}/32`, port: 22 }]);
});

test('with ssm, the hosts with no hop before them get a session, and no others', () => {
  const lab = labOf(SSM);
  const sessions = Object.keys(lab.manifest.plan.hosts).flatMap(
    (id) => placeOf(lab, id, 'tenant').session ?? [],
  );
  expect(sessions).toEqual(
    ['proxy', 'org1/hop1', 'org2/hop1'].map((id) => ({ region: 'us-east-1', instanceId: `i-${id}` })),
  );
});

test.each([
  [IPV6, 'unreachable', /this machine has IPv6/],
  [SSM, 'timeout', /^(?!.*allowFrom).*ssmmessages/],
  [SSM, 'no agent', /SSM agent.*hoplab deploy dev/],
  [SSM, 'no session', /ssm:StartSession/],
  [SSM, 'no plugin', /install .*session-manager-plugin/],
])('the remedy fits the entry: %#, %s', (settings, failure, remedy) => {
  expect(remedyFor(labOf(settings).manifest.plan, new SshError('org1/hop1', failure, ''))).toMatch(remedy);
});
