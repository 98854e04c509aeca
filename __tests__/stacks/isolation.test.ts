import fc from 'fast-check';
import { SERVERS } from '../support/plans';
import { synth } from '../support/synth';

const node = fc.record({
  sshPort: fc.constantFrom(22, 2222),
  image: fc.constantFrom('debian-13', 'debian-12'),
});
const tenant = fc.record({
  jumphosts: fc.integer({ min: 1, max: 16 }),
  allow: fc.subarray(['example.org', '.example.net']),
  nodes: fc.dictionary(fc.constantFrom('web1', 'web10', 'db', 'nodes', 'a'), node, { noNullPrototype: true }),
});
// Some names are prefixes of others, and they sort on both sides of the one that is watched.
const others = fc
  .tuple(
    fc.shuffledSubarray(['a', 'org', 'org1-b', 'org10', 'z'], { maxLength: 4 }),
    fc.uniqueArray(
      fc.integer({ min: 1, max: 50 }).filter((slot) => slot !== 7),
      { minLength: 4, maxLength: 4 },
    ),
    fc.array(tenant, { minLength: 4, maxLength: 4 }),
  )
  .map(([names, slots, settings]) => names.map((name, i) => [name, { ...settings[i], slot: slots[i] }]));

const labWith = (entries) =>
  synth({ ...SERVERS, proxy: { auth: true }, tenants: Object.fromEntries(entries) });

/** All that Terraform builds the resources of `owner` from: each block's body, and the entries that it repeats over. */
function resourcesOf({ lab, cluster }, isOwned) {
  const view = {};
  for (const stack of [lab, cluster]) {
    for (const [name, value] of Object.entries(stack.locals)) {
      if (typeof value !== 'object' || Array.isArray(value)) continue;
      for (const key of Object.keys(value).filter(isOwned)) view[`local.${name}[${key}]`] = value[key];
    }
    for (const [type, blocks] of Object.entries(stack.resource)) {
      // The whole lab's, like squid's settings.
      if (type === 'aws_route53_resolver_firewall_domain_list') continue;
      // Its destroy hook lists all hosts. Terraform keeps no provisioner in state, so that changes nothing.
      if (type === 'aws_route53_zone') delete blocks.zone.provisioner;
      for (const [name, { for_each, ...body }] of Object.entries(blocks)) {
        const listed = JSON.parse(/toset\((\[.*\])\)/.exec(for_each)?.[1] ?? '[]');
        view[`${type}.${name}`] = { body, keys: listed.filter(isOwned).sort() };
      }
    }
  }
  return view;
}

test("adding, removing and reordering tenants and their nodes changes no other tenant's resources", () => {
  fc.assert(
    fc.property(tenant, others, others, fc.nat(4), (settings, before, after, position) => {
      const isOwned = (key) => key.split('/').includes('org1');
      const first = resourcesOf(labWith([['org1', { ...settings, slot: 7 }], ...before]), isOwned);
      const reordered = {
        ...settings,
        slot: 7,
        nodes: Object.fromEntries(Object.entries(settings.nodes).reverse()),
      };
      const second = resourcesOf(labWith(after.toSpliced(position, 0, ['org1', reordered])), isOwned);

      expect(Object.keys(first)).toEqual(
        expect.arrayContaining([
          'local.host_specs[org1/hop1]',
          'local.group_specs[org1/nodes]',
          'local.subnet_specs[org1/hops]',
          'local.configure_tenant_inputs[org1]',
          'local.namespace_names[org1]',
        ]),
      );
      expect(second).toEqual(first);
    }),
    { numRuns: 30, seed: 1 },
  );
});

test("adding or removing a node changes no other host, not even its own tenant's", () => {
  fc.assert(
    fc.property(tenant, node, (settings, added) => {
      const isOtherHost = (key) => /^(proxy|org1\/.+)$/.test(key) && key !== 'org1/added';
      const hostsWith = (nodes) =>
        Object.entries(resourcesOf(labWith([['org1', { ...settings, slot: 7, nodes }]]), isOtherHost)).filter(
          ([name]) => /^(local\.host_|aws_instance)/.test(name),
        );
      expect(hostsWith({ added, ...settings.nodes })).toEqual(hostsWith(settings.nodes));
    }),
    { numRuns: 15, seed: 1 },
  );
});
