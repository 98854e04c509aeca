import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { factsFolder } from '../../../../lib/model/stored/queries';
import { awxTenant } from '../../../../lib/operations/container-groups/awx/tenant';
import { labFacts } from '../../../../lib/operations/container-groups/lab-facts';
import { makeKey } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { writeState } from '../../lab/access/support';

const folder = scratchFolder();
let hostKey;

const makeLab = (address = '192.0.2.1') =>
  labOf({
    kerberos: { realm: 'corp.test', kdc: '10.9.0.1', password: { variable: 'KERBEROS_PASSWORD' } },
    tenants: {
      a: {
        slot: 1,
        jumphosts: [{ address, port: 2200, user: 'me', hostKey, key: { variable: 'HOP_KEY' } }],
        nodes: {
          old: { address: '10.9.0.2', hostKey, key: { variable: 'NODE_KEY' } },
          win: { address: 'win.corp.test', os: 'windows', user: 'bob@corp.test' },
        },
      },
      b: { slot: 2, nodes: { win: { os: 'windows' } } },
    },
  });

async function factsOf(lab) {
  writeState(folder, lab);
  const facts = await labFacts({ lab: 'dev', tenants: ['a', 'b'], pullSecrets: [] });
  return { facts, secrets: JSON.parse(readFileSync(join(factsFolder('dev'), facts.secretsFile), 'utf8')) };
}

beforeAll(() => {
  const [hop, node] = [makeKey(folder, 'hop'), makeKey(folder, 'node')];
  hostKey = hop.publicKey.trim();
  Object.assign(process.env, {
    HOPLAB_HOME: folder,
    HOP_KEY: hop.file,
    NODE_KEY: node.file,
    KERBEROS_PASSWORD: 'pw',
  });
});

test.each([
  ['192.0.2.1', ['192.0.2.1/32']],
  ['2001:db8::1', ['2001:db8::1/128']],
  ['bastion.example.com', ['0.0.0.0/0', '::/0']],
])('pods may call a first hop at %s', async (address, ranges) => {
  expect((await factsOf(makeLab(address))).facts.tenants.a.firstHops).toEqual(
    ranges.map((cidr) => ({ cidr, port: 2200 })),
  );
});

test("the worker's Secret holds a node's own key and no other, and the ConfigMap none", async () => {
  const { facts, secrets } = await factsOf(makeLab());
  expect(secrets.nodeKeys).toEqual({
    a: { 'old.a.dev.lab.internal.key': expect.stringContaining('PRIVATE') },
    b: {},
  });
  expect(Object.values(secrets.nodeKeys.a)).not.toContain(secrets.chains.a['hop1.key']);
  expect(JSON.stringify(facts)).not.toMatch(/PRIVATE|private:/);
  expect(['a', 'b'].map((name) => 'krb5.conf' in facts.tenants[name].files)).toEqual([true, false]);
});

test('only a tenant with Kerberos hosts gets the Kerberos password in AWX', () => {
  const [a, b] = ['a', 'b'].map((name) => awxTenant(makeLab(), name, { url: '', token: '', ca: '' }));
  expect([a.machine.password, b.machine.password]).toEqual(['pw', 'adminb']);
  expect(a.inventory.hosts['win.a']).toMatchObject({
    ansible_host: 'win.corp.test',
    ansible_user: 'bob@CORP.TEST',
    ansible_psrp_auth: 'kerberos',
    ansible_psrp_negotiate_hostname_override: 'win.corp.test',
  });
});
