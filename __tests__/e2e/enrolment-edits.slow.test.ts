import { enrolled, everywhere, fqdn, labWith, NOTHING, OCTOPUS, on, PUPPET } from '../support/enrolment';
import { makeProject, MINUTES, records, succeeds, useSandbox } from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-pods');

const project = makeProject('dev');
const tenantWith = (nodes) => ({ tenants: { a: { slot: 1, nodes } } });
const deploy = (settings) => {
  project.write(labWith(settings));
  return project.deploy({ stacks: 'dev_lab' });
};

test('a misspelt space fails the deploy, and leaves no hook to block the mended one', () => {
  const { status, output } = deploy({ ...tenantWith({ web1: {} }), octopus: { ...OCTOPUS, space: 'Lbas' } });
  expect(status).not.toBe(0);
  expect(output).toContain('Octopus has no space "Lbas"');
  expect(project.state()).not.toContain('octopus/a/web1');
});

test('with the hooks skipped, a destroy lists what it leaves', () => {
  succeeds(deploy(tenantWith({ web1: {} })));
  const { output } = succeeds(project.destroy({ env: { HOPLAB_SKIP_DEREGISTER: '1' } }));
  expect(output).toContain(
    `LEFT BEHIND in puppet: ${fqdn('a/web1')}. To remove it: npx hoplab deregister puppet`,
  );
  expect(output).toContain(`LEFT BEHIND in octopus: ${fqdn('a/web1')}`);
  expect(enrolled()).toEqual(everywhere('web1'));
});

test('with stale records kept, the real CA refuses the rebuilt node', () => {
  const { status, output } = deploy({
    ...tenantWith({ web1: {} }),
    puppet: { ...PUPPET, clearStale: false },
  });
  expect(status).not.toBe(0);
  expect(output).toMatch(
    /a\/web1: could not get the Puppet CA to take its request[^]*conflict on the server/,
  );
  expect(output).toContain('a/web1: cleared a stale Octopus machine');
});

test("with them cleared it enrols, and another lab's hook leaves its record alone", () => {
  expect(succeeds(deploy(tenantWith({ web1: {} }))).output).toContain(
    'a/web1: cleared a stale Puppet record',
  );
  const asAnotherLab = [
    '--server',
    PUPPET.server,
    '--puppetdb',
    PUPPET.puppetdb,
    '--mark',
    'hoplab:123456789012:us-east-1:de',
  ];
  expect(
    succeeds(project.hoplab('deregister', 'puppet', '--name', fqdn('a/web1'), ...asAnotherLab)).stdout,
  ).toContain('was left');
  expect(enrolled()).toEqual(everywhere('web1'));
});

test('adding a node changes nothing of the first, and a further deploy nothing at all', () => {
  const before = records();
  const { output } = succeeds(deploy(tenantWith({ web1: {}, web2: {} })));
  expect(output).not.toMatch(/(deregister|enrol|thumbprints)\["[a-z/]*a\/web1"\] must be replaced/);
  expect(records()).toMatchObject({
    puppet: expect.arrayContaining(before.puppet),
    octopus: expect.arrayContaining(before.octopus),
  });
  expect(succeeds(project.deploy({ stacks: 'dev_lab' })).output).toContain('0 added, 0 changed, 0 destroyed');
});

test('replacing a dead instance fires its hooks, and keeps its thumbprint', () => {
  const recordOf = (server) => records()[server].find(({ name }) => name === fqdn('a/web1'));
  const [certificate, machine] = [recordOf('puppet'), recordOf('octopus')];
  project.aws([
    'ec2',
    'terminateInstances',
    { InstanceIds: [project.lab().manifest.instances['a/web1'].id] },
  ]);
  const { output } = succeeds(deploy(tenantWith({ web1: {} })));
  expect(output).toContain(`removed the certificate of ${fqdn('a/web1')}`);
  expect(output).toContain(`Octopus: deleted ${fqdn('a/web1')}`);
  expect(enrolled()).toEqual(everywhere('web1'));
  expect(recordOf('puppet').fingerprint).not.toBe(certificate.fingerprint);
  expect(recordOf('octopus')).toEqual(machine);
});

test('where Puppet code installs the Tentacle, it is told what to register, and a pinned agent is kept', () => {
  const settings = {
    octopus: { ...OCTOPUS, installedBy: 'puppet', waitForHealth: false },
    puppet: { ...PUPPET, agent: { version: '8' } },
  };
  succeeds(deploy({ ...tenantWith({ web1: {} }), ...settings }));
  const { thumbprint } = records().octopus.find(({ name }) => name === fqdn('a/web1'));
  expect(JSON.parse(on('a/web1', 'facter --json hoplab')).hoplab.octopus).toMatchObject({
    name: fqdn('a/web1'),
    thumbprint,
    certificate: '/etc/hoplab/tentacle.pfx.b64',
  });
});

test('taking a section out of the file cleans that server', () => {
  succeeds(deploy({ ...tenantWith({ web1: {} }), octopus: undefined }));
  expect(enrolled()).toEqual({ ...everywhere('web1'), octopus: [] });
  succeeds(deploy({ ...tenantWith({ web1: {} }), puppet: undefined }));
  expect(enrolled()).toEqual({ ...NOTHING, octopus: ['web1'] });
});

test('removing the last node cleans up', () => {
  succeeds(deploy(tenantWith({ web1: {} })));
  expect(enrolled()).toEqual(everywhere('web1'));
  succeeds(deploy(tenantWith({})));
  expect(enrolled()).toEqual(NOTHING);
});

test('a destroy after a failed first Puppet run cleans up', () => {
  expect(deploy(tenantWith({ web1: { puppet: { role: 'broken' } } })).output).toContain(
    'the Puppet run failed',
  );
  expect(enrolled().puppet).toEqual(['web1']);
  succeeds(project.destroy());
  expect(enrolled()).toEqual(NOTHING);
});
