import { OctopusSpace } from '../../../../../lib/clients/octopus/space';
import { seal } from '../../../../../lib/clients/pfx/seal';
import { beginOctopus } from '../../../../../lib/operations/enrol/octopus/enrol';
import { LAYOUTS, planOf, SERVERS } from '../../../../support/plans';

test.each([
  ['proxy', {}, 3128],
  ['privatelink', LAYOUTS.privatelink, 3130],
])("with egress %s, Puppet's fact says where to poll and through which proxy", async (_, layout, port) => {
  const plan = planOf({
    ...layout,
    puppet: SERVERS.puppet,
    octopus: { ...SERVERS.octopus, installedBy: 'puppet' },
    tenants: { a: { slot: 1, nodes: { web: {} } } },
  });
  const host = plan.hosts['a/web'];
  jest.spyOn(OctopusSpace, 'open').mockResolvedValue({ findByName: async () => [] });
  const node = { plan, host, dialTo: () => undefined, system: { deliverCertificate: async () => undefined } };
  const certificate = { sealed: seal('pfx', 'key'), sealKey: 'key', thumbprint: 'AB'.repeat(20) };
  const enrolment = await beginOctopus({ ...node, lab: { certificate } }, plan.octopus, host.octopus);
  expect(enrolment.facts.polling).toEqual({
    server: { host: 'octopus.example.com', port: 10943 },
    proxy: { host: plan.proxy.address, port },
  });
});
