import { Resolver } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Route53Resolver } from '@aws-sdk/client-route53resolver';
import { permitLookups } from '../../lib/operations/configure/package-lookups';
import { firewallVerdict } from '../../lib/operations/verify/dns-checks';
import { MIRROR_HOST, SITES } from '../../sandbox/addresses';
import { startNameServer } from '../../sandbox/daemon/name-server';
import { client, smallLab, useAws } from '../lib/operations/sweep/support';
import { planOf } from '../support/plans';

useAws();
const named = { CreatorRequestId: 'test', Name: 'hoplab-dev' };
const settled = () => sleep(300);
const refused = (call, kind) => expect(call).rejects.toMatchObject({ name: `${kind}Exception` });

async function firewall() {
  const aws = client(Route53Resolver);
  const { VpcId } = await smallLab();
  const list = { FirewallDomainListId: (await aws.createFirewallDomainList(named)).FirewallDomainList.Id };
  const group = { FirewallRuleGroupId: (await aws.createFirewallRuleGroup(named)).FirewallRuleGroup.Id };
  await aws.createFirewallRule({ ...named, ...list, ...group, Priority: 1, Action: 'ALLOW' });
  const made = await aws.associateFirewallRuleGroup({ ...named, ...group, VpcId, Priority: 101 });
  const association = { FirewallRuleGroupAssociationId: made.FirewallRuleGroupAssociation.Id };
  await settled();
  return { aws, VpcId, list, group, association };
}

test('the stand-in deletes nothing that is in use', async () => {
  const { aws, list, group, association } = await firewall();
  await refused(aws.deleteFirewallDomainList(list), 'Conflict');
  await aws.deleteFirewallRule({ ...list, ...group });
  await refused(aws.deleteFirewallRuleGroup(group), 'Conflict');
  await aws.disassociateFirewallRuleGroup(association);
  await settled();
  await aws.deleteFirewallRuleGroup(group);
  await settled();
  await refused(aws.getFirewallRuleGroup(group), 'ResourceNotFound');
});

test('the stand-in refuses what AWS refuses', async () => {
  const { aws, VpcId, list, group } = await firewall();
  const add = (Domains) => aws.updateFirewallDomains({ ...list, Operation: 'ADD', Domains });
  await refused(add(['a.*.example']), 'Validation');
  await refused(add(Array.from({ length: 1001 }, (_, index) => `a${index}.example`)), 'Validation');
  await refused(aws.createFirewallRuleGroup({ ...named, Name: 'a.b' }), 'Validation');
  await refused(
    aws.createFirewallRule({ ...named, ...list, ...group, Priority: 2, Action: 'ALLOW' }),
    'Validation',
  );
  await refused(aws.associateFirewallRuleGroup({ ...named, ...group, VpcId, Priority: 200 }), 'Conflict');
});

test("set-up adds the images' own mirrors, also side by side, and leaves out the stock ones", async () => {
  const { aws, list } = await firewall();
  const manifest = { plan: planOf(), packageServerListId: list.FirewallDomainListId };
  const host = { exec: async () => ({ code: 0, stdout: '' }) };
  const mirrors = [['a.example', 'security.debian.org'], ['b.example']];
  await Promise.all(mirrors.map((names) => permitLookups(manifest, host, names)));
  expect((await aws.listFirewallDomains(list)).Domains).toEqual(['a.example.', 'b.example.']);
});

test('verify fails a firewall that fails open', async () => {
  const { aws, VpcId } = await firewall();
  const verdict = () => firewallVerdict({ plan: planOf(), vpcId: VpcId, egressVpcId: '' });
  expect(await verdict()).toMatchObject({ status: 'passed' });
  await aws.updateFirewallConfig({ ResourceId: VpcId, FirewallFailOpen: 'ENABLED' });
  expect(await verdict()).toMatchObject({ status: 'failed', remedy: expect.stringContaining('DISABLED') });
});

test.each([
  [MIRROR_HOST, '*.example.net', true, [SITES[MIRROR_HOST]]],
  [MIRROR_HOST, '*.example.net', false, 'ENODATA'],
  ['example.net', '*.example.net', true, 'ENODATA'],
  ['cdn.quay.io', 'quay.io', true, 'ENODATA'],
])(
  'the resolver answers for %s, given %s and trust in aliases %s, with %j',
  async (name, domain, trustsAliases, answer) => {
    const rules = [
      { domains: [domain], trustsAliases },
      { domains: ['*'], blocksWith: 'ok', trustsAliases: false },
    ];
    const server = await startNameServer('127.0.0.1', () => ({ zones: [], forwarded: [], rules }), 0);
    const resolver = new Resolver({ timeout: 5000, tries: 1 });
    resolver.setServers([`127.0.0.1:${server.address().port}`]);
    const found = await resolver.resolve4(name).catch(({ code }) => code);
    server.close();
    expect(found).toEqual(answer);
  },
);
