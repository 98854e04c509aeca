import { squidConfig } from '../../../../lib/hosts/squid/config';
import { sshdSettings } from '../../../../lib/hosts/systems/linux/accounts';
import { placeOf } from '../../../../lib/lab/access/routes';
import { rulesOf } from '../../../../lib/model/plan/rules';
import { mirrorSshCommands } from '../../../../lib/operations/configure/mirror-ssh';
import { labOf, planOf } from '../../../support/plans';
import { synth } from '../../../support/synth';
import { expectOneProblem, MINIMAL } from '../helpers';

const hostKey = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}`;
const at = (address, more = {}) => ({ address, user: 'me', hostKey, key: 'id', ...more });
const tenants = (tenant) => ({ tenants: { a: { slot: 1, ...tenant } } });
const peersOf = (rules) => rules.map(({ peer, port }) => `${peer.cidr}:${port}`);

test.each([
  [{ jumphosts: [at('192.0.2.1', { hostKey: undefined })] }, 'jumphosts[0]', 'hostKey'],
  [{ jumphosts: [at('192.0.2.1', { user: undefined })] }, 'jumphosts[0]', 'user'],
  [{ jumphosts: [at('192.0.2.1', { user: '-oProxyCommand=x' })] }, 'jumphosts[0].user', 'user name'],
  [{ jumphosts: [at('192.0.2.1:22')] }, 'jumphosts[0].address', 'own keys'],
  [{ jumphosts: [at('192.0.2.1', { key: undefined })] }, 'jumphosts[0]', 'no ssh-agent'],
  [{ jumphosts: [at('192.0.2.1', { passphrase: 'hunter2' })] }, 'jumphosts[0].passphrase', 'not the secret'],
  [{ jumphosts: [at('192.0.2.1', { size: 't3.small' })] }, 'jumphosts[0].size', 'never changes'],
  [{ jumphosts: [{ user: 'me' }] }, 'jumphosts[0].user', 'Add its address'],
  [{ jumphosts: [at('bastion.example.com'), {}] }, 'jumphosts[0]', 'connectsFrom'],
  [
    { jumphosts: [at('192.0.2.1', { connectsFrom: '10.0.0.0/8' }), {}] },
    'jumphosts[0].connectsFrom',
    'overlaps',
  ],
  [{ jumphosts: [{}, at('192.0.2.1'), {}] }, 'jumphosts[1]', 'next to each other'],
  [{ jumphosts: [{}, {}, at('192.0.2.1')] }, 'jumphosts[2].address', 'no route'],
  [{ jumphosts: [at('192.0.2.1')], nodes: { n: {} } }, 'nodes.n', 'no way in'],
  [{ jumphosts: 2, nodes: { n: at('db.example.com') } }, 'nodes.n.address', 'no route'],
  [{ nodes: { n: at('192.0.2.1', { packages: 'git' }) } }, 'nodes.n.packages', 'never changes'],
  [{ nodes: { n: { address: '192.0.2.1', os: 'windows', ca: 'ca.pem' } } }, 'nodes.n.ca', 'winrmPort: 5986'],
  [{ nodes: { n: at('192.0.2.1', { ca: 'ca.pem' }) } }, 'nodes.n.ca', 'for Windows'],
  [{ nodes: { n: { address: '192.0.2.1', os: 'windows', key: 'id' } } }, 'nodes.n.key', 'WinRM alone'],
  [{ nodes: { n: { address: '192.0.2.1', os: 'windows', sshPort: 5986 } } }, 'nodes.n.sshPort', 'winrmPort'],
  [{ nodes: { n: at('10.0.0.5') } }, 'nodes.n.address', 'into the lab itself'],
  [{ nodes: { n: at('db.b.lab.lab.internal') } }, 'nodes.n.address', 'into the lab itself'],
  [{ jumphosts: [at('2001:db8::1')] }, 'jumphosts[0].address', 'over IPv4 only'],
])('the tenant %j is refused', (tenant, path, words) =>
  expectOneProblem(
    `${MINIMAL}cluster: {}\nmirror: {}\ntenants: ${JSON.stringify(tenants(tenant).tenants)}`,
    `tenants.a.${path}`,
    words,
  ),
);

describe('a chain of both kinds', () => {
  const settings = {
    cluster: { egressFrom: '198.18.0.1' },
    kerberos: { realm: 'corp.example', kdc: '172.16.0.2' },
    ...tenants({
      jumphosts: [at('192.0.2.1', { hostKey: `bastion ${hostKey}` }), {}, {}],
      nodes: {
        web: {},
        old: at('172.16.0.9', { sshPort: 2200 }),
        win: { os: 'windows', address: '172.16.0.3' },
      },
    }),
  };
  const lab = labOf(settings);
  const { plan } = lab.manifest;

  test('takes the tenant through the existing hop, and the operator past it', () => {
    const vias = (persona) => ['a/hop2', 'a/hop3', 'a/old'].map((id) => placeOf(lab, id, persona).via);
    expect([vias('tenant'), vias('operator')]).toEqual([
      ['a/hop1', 'a/hop2', 'a/hop3'],
      [undefined, 'a/hop2', 'a/hop3'],
    ]);
    expect(plan.existing['a/hop1'].hostKeys).toEqual([hostKey]);
  });

  test('opens the way in and out, in the security groups and in sshd', () => {
    const rules = rulesOf(plan);
    const outside = ['172.16.0.9:2200', '172.16.0.3:5985', '172.16.0.2:88'];
    expect(peersOf(rules['a/hop2'].ingress)).toEqual(['198.51.100.0/24:22', '192.0.2.1/32:22']);
    expect(peersOf(rules['a/hop3'].egress)).toEqual(
      expect.arrayContaining(outside.map((each) => each.replace(':', '/32:'))),
    );
    expect(sshdSettings(lab.manifest, plan.hosts['a/hop3']).at(-1)).toContain(outside.join(' '));
  });

  test('builds and sets up no existing host', () => {
    const { locals } = synth(settings).lab;
    expect(Object.keys(locals.host_specs).sort()).toEqual(['a/hop2', 'a/hop3', 'a/web', 'proxy']);
    expect(locals.configure_tenant_inputs.a.manifest.plan.existing).toEqual({});
  });
});

describe('the mirror', () => {
  test('admits only allowFrom, and calls only squid and the public hops', () => {
    const plan = planOf({ mirror: {}, proxy: { auth: true, allow: 'example.com' } });
    const { ingress, egress } = rulesOf(plan).mirror;
    expect(peersOf(ingress)).toEqual(['198.51.100.0/24:22']);
    expect(peersOf(egress)).toEqual(['10.0.0.4/32:3128', '10.0.0.11/32:22', '10.0.4.12/32:22']);
    expect(squidConfig({ plan })).toContain(
      'acl shared src 10.0.0.5/32\nacl shared_sites dstdomain -n example.com',
    );
  });

  test("has no tenant's account, and is given no key but the tenants' own", () => {
    const lab = labOf({ mirror: {} });
    expect(sshdSettings(lab.manifest, lab.manifest.plan.hosts.mirror)).toContain('AllowUsers hoplab');
    const contents = mirrorSshCommands(lab)
      .map((command) => /^put .* '(.*)'$/.exec(command)?.[1] ?? '')
      .map(atob);
    expect(contents.filter((content) => content.startsWith('private:')).sort()).toEqual(
      ['jump/org1', 'jump/org2', 'machine/org1', 'machine/org2'].map((id) => `private:${id}`),
    );
  });
});
