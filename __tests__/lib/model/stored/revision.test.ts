import { createHash } from 'node:crypto';
import { Duplex } from 'node:stream';
import { OctopusSpace } from '../../../../lib/clients/octopus/space';
import { seal } from '../../../../lib/clients/pfx/seal';
import { PuppetCa } from '../../../../lib/clients/puppet/ca';
import { Chain } from '../../../../lib/clients/ssh/chain';
import { systemOf } from '../../../../lib/hosts/systems';
import { ENROL_REVISION, SETUP_REVISION } from '../../../../lib/model/stored/revision';
import { configureSharedHost } from '../../../../lib/operations/configure/shared-host';
import { configureTenant } from '../../../../lib/operations/configure/tenant';
import { enrol } from '../../../../lib/operations/enrol/enrol';
import { labOf, LAYOUTS, SERVERS } from '../../../support/plans';
import { synth } from '../../../support/synth';

const THUMBPRINT = 'AB'.repeat(20);
const PEM = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
const tenants = {
  org1: {
    slot: 1,
    jumphosts: 2,
    nodes: {
      web1: { packages: ['tree'] },
      web2: { octopus: { mode: 'listening' } },
      win1: { os: 'windows' },
    },
  },
};
const ENROLLED = {
  ...SERVERS,
  octopus: { ...SERVERS.octopus, connectsFrom: '192.0.2.0/24' },
  proxy: { auth: true },
  mirror: {},
  tenants,
};
const BEHIND_PRIVATE_LINK = {
  ...LAYOUTS.privatelink,
  ...SERVERS,
  awx: undefined,
  tenants: { org1: { slot: 1, nodes: { web1: {} } } },
};
const domainJoin = {
  domain: 'corp.example.com',
  controllers: ['10.200.0.10'],
  user: 'joiner',
  password: { variable: 'JOIN_PASSWORD' },
};
const JOINED = { tenants: { org1: { slot: 1, domainJoin, nodes: { win1: { os: 'windows' } } } } };
const quiet = () => undefined;

beforeAll(() => {
  const puppet = { PUPPET_CA: PEM, PUPPET_CERT: PEM, PUPPET_KEY: PEM };
  const passwords = { JOIN_PASSWORD: 'join', REGISTRY_PASSWORD: 'pull', REGISTRY_CA: PEM };
  jest.replaceProperty(process, 'env', { ...process.env, ...puppet, ...passwords });
});

/** A digest of each command that `work` sends to a host, with its input. Every command succeeds. */
async function digestOfPushes(work) {
  const pushes = [];
  jest.spyOn(Chain.prototype, 'connect').mockImplementation(async (name) => ({
    target: { name },
    // squid, for the wait behind a load balancer.
    forward: async () =>
      new Duplex({
        read: quiet,
        write(_chunk, _encoding, done) {
          this.push('HTTP/1.1 403 Forbidden\r\n\r\n');
          done();
        },
      }),
    exec: async (command, { stdin }) => {
      pushes.push(JSON.stringify([name, command, stdin]));
      return { code: 0, stdout: `hoplab-result:{"thumbprint":"${THUMBPRINT}","code":0}\n`, stderr: '' };
    },
  }));
  await work();
  expect(pushes.length).toBeGreaterThan(15);
  // Hosts are set up side by side, in no fixed order.
  return createHash('sha256').update(pushes.sort().join()).digest('hex').slice(0, 16);
}

test('SETUP_REVISION is the digest of what set-up pushes, so that a change is pushed again', async () => {
  const digest = await digestOfPushes(async () => {
    for (const settings of [ENROLLED, BEHIND_PRIVATE_LINK, JOINED, ...Object.values(LAYOUTS)]) {
      const { manifest, secrets } = labOf(settings);
      const lab = { manifest, secrets: { ...secrets, registryKey: 'registry key' } };
      for (const { id, tenant } of Object.values(manifest.plan.hosts))
        if (tenant === undefined) await configureSharedHost(lab, id, quiet);
      for (const tenant of Object.keys(manifest.plan.tenants)) await configureTenant(lab, tenant, quiet);
    }
    const disk = { name: 'data', sizeGb: 1, volume: { id: 'vol-1', device: '/dev/xvdf' }, isBlank: true };
    for (const [os, mount] of Object.entries({ linux: '/srv/data', windows: 'D' }))
      await systemOf({ os }).disks.setUp(await Chain.prototype.connect(os), [{ ...disk, mount }], 1);
  });
  expect(digest).toBe(SETUP_REVISION);
});

test('ENROL_REVISION is the digest of what enrolment pushes', async () => {
  // A stale record, so that the node makes a request, which the CA has then signed by itself.
  jest.spyOn(PuppetCa.prototype, 'find').mockResolvedValue({ state: 'signed', fingerprint: 'stale' });
  jest.spyOn(PuppetCa.prototype, 'isMarked').mockResolvedValue(true);
  jest.spyOn(PuppetCa.prototype, 'remove').mockResolvedValue();
  jest.spyOn(OctopusSpace, 'open').mockResolvedValue({
    environmentIds: async () => [],
    findByName: async () => [],
    serverThumbprint: async () => THUMBPRINT,
    save: async (_, fields) => fields,
  });
  const certificate = { sealed: seal('pfx', 'key'), sealKey: 'key', thumbprint: THUMBPRINT };
  const digest = await digestOfPushes(async () => {
    for (const lab of [ENROLLED, BEHIND_PRIVATE_LINK, LAYOUTS.peering].map(labOf))
      for (const { id: node, tenant, puppet } of Object.values(lab.manifest.plan.hosts))
        if (puppet) await enrol({ ...lab, node, tenant, certificate }, quiet);
  });
  expect(digest).toBe(ENROL_REVISION);
});

test('each step that pushes runs again when its digest changes', () => {
  const steps = synth(ENROLLED).lab.resource.terraform_data;
  const revisions = ['configure_exit', 'configure_tenant', 'configure_shared', 'enrol'].map(
    (step) => steps[step].triggers_replace.revision,
  );
  expect(revisions).toEqual([SETUP_REVISION, SETUP_REVISION, SETUP_REVISION, ENROL_REVISION]);
});
