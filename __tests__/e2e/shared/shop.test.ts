import { everything, MINUTES, succeeds } from '../../support/project';
import { servingTests, shopProject } from '../parts/shop';

// ../shop.slow.test.ts takes the example through its whole life, with Puppet.
jest.setTimeout(10 * MINUTES);

const { project, settings } = shopProject();
const deploy = () => succeeds(project.hoplab('deploy', 'shop', '--yes')).output;

test('the shop is deployed and provisioned, and a second deploy changes nothing', () => {
  delete settings.puppet;
  delete settings.tenants.shop.checks.settled;
  settings.tenants.shop.jumphosts = 1;
  project.write(settings);
  expect(deploy()).toMatch(
    /running \S+seed.sh on shop\/db[^]*running \S+site.yml on [^]*Lab shop is verified/,
  );
  const before = project.state();
  expect(deploy()).toMatch(/no changes|up to date/i);
  expect(project.state()).toBe(before);
});

servingTests(project);

test('a deploy that would provision stops before it changes anything if a secret is missing', () => {
  const before = project.state();
  const [seed] = settings.tenants.shop.provision;
  project.write({
    ...settings,
    tenants: {
      shop: { ...settings.tenants.shop, provision: [{ ...seed, vars: { password: { variable: 'UNSET' } } }] },
    },
  });
  const { status, output } = project.hoplab('deploy', 'shop', '--yes');
  expect([status, output]).toEqual([
    1,
    expect.stringMatching(/nothing was changed[^]*The secret password of \S+ is missing/),
  ]);
  expect(project.state()).toBe(before);
});

test('a destroy leaves nothing', () => {
  succeeds(project.hoplab('destroy', 'shop', '--yes'));
  expect(everything(project, 'shop')).toEqual([]);
});
