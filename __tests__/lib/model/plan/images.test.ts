import { tenantSlice } from '../../../../lib/model/plan/slices';
import catalogue from '../../../../sandbox/aws/images.json';
import { planOf, SERVERS } from '../../../support/plans';

const planWith = (nodes, settings = {}, tenant = {}) =>
  planOf({ ...settings, tenants: { a: { slot: 1, nodes, ...tenant } } });
const hostWith = (node, settings = {}) => planWith({ n: node }, settings).hosts['a/n'];

const PRESETS = ['rocky-9', 'alma-9', 'rhel-9', 'amazon-linux-2023', 'ubuntu-22.04'];

test.each(PRESETS.flatMap((image) => ['t3.small', 't4g.small'].map((size) => [image, size])))(
  "%s on %s matches one image of the sandbox's catalogue, and gets a disk that holds it",
  (image, size) => {
    const { image: filter, diskGb } = hostWith({ image, size });
    const name = new RegExp(`^${filter.name.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
    const found = catalogue.filter(
      ({ architecture = 'x86_64', ...each }) =>
        [each.owner_id, each.owner_alias].includes(filter.owner) &&
        architecture === filter.architecture &&
        name.test(each.name),
    );
    expect(found.map(({ root_size }) => root_size)).toEqual([diskGb]);
  },
);

test("a larger default disk is kept, and a preset's size does not reach the hops", () => {
  expect(hostWith({ image: 'rocky-9' }, { defaults: { diskGb: 20 } }).diskGb).toBe(20);
  const { hosts } = planWith({ n: {} }, { defaults: { image: 'rocky-9' } });
  expect([hosts['a/n'].diskGb, hosts['a/hop1'].diskGb]).toEqual([10, 8]);
});

describe("squid permits the agents' repositories", () => {
  const { puppet, octopus } = SERVERS;
  const rpm = { url: 'https://rpm.example.com/el', keyUrl: 'https://keys.example.com/key' };

  test.each([
    ['debian-13', {}, ['apt.octopus.com']],
    ['rocky-9', {}, ['rpm.octopus.com', 'yum.voxpupuli.org']],
    ['debian-13', { rpm }, ['apt.octopus.com']],
    ['alma-9', { rpm }, ['keys.example.com', 'rpm.example.com', 'rpm.octopus.com']],
    ['ami-01234567', {}, ['apt.octopus.com']],
    ['ami-01234567', { rpm }, ['apt.octopus.com', 'keys.example.com', 'rpm.example.com']],
  ])('of %s with the agent %j', (image, agent, domains) => {
    const plan = planWith({ n: { image } }, { proxy: {}, puppet: { ...puppet, agent }, octopus });
    expect([...plan.tenants.a.allow].sort()).toEqual(domains);
  });
});

test("a rule's ports and members are in the input of set-up, which runs again for firewalld when they change", () => {
  const inputOf = (ports, groups) =>
    tenantSlice(
      planWith(
        { app: {}, db: { groups: ['back'] }, cache: { groups } },
        {},
        { rules: [{ from: 'app', to: 'back', ports }] },
      ),
      'a',
    );
  expect(inputOf([5432], [])).toEqual(inputOf([5432], []));
  expect(inputOf([5433], [])).not.toEqual(inputOf([5432], []));
  expect(inputOf([5432], ['back'])).not.toEqual(inputOf([5432], []));
});
