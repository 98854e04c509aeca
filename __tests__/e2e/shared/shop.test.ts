import { everything, MINUTES, succeeds } from '../../support/project';
import { createProfile, profileTest, STS } from '../parts/profile';
import { rebootTest } from '../parts/reboot';
import { servingTests, shopProject } from '../parts/shop';

// ../shop.slow.test.ts takes the example through its whole life, with Puppet.
jest.setTimeout(10 * MINUTES);

const { project, settings } = shopProject();
const { app, db } = settings.tenants.shop.nodes;
const deploy = () => succeeds(project.hoplab('deploy', 'shop', '--yes')).output;

test('the shop is deployed and provisioned, and a second deploy changes nothing', () => {
  delete settings.puppet;
  delete settings.tenants.shop.checks.settled;
  settings.tenants.shop.jumphosts = 1;
  settings.tenants.shop.allow = [STS];
  app.instanceProfile = 'shop-app';
  db.disks.spare = { sizeGb: 1 };
  createProfile(project, app.instanceProfile);
  project.write(settings);
  expect(deploy()).toMatch(
    /running \S+seed.sh on shop\/db[^]*running \S+site.yml on [^]*Lab shop is verified/,
  );
  const before = project.state();
  expect(deploy()).toMatch(/no changes|up to date/i);
  expect(project.state()).toBe(before);
});

servingTests(project);
profileTest(project, 'shop/app', 'shop-app');
rebootTest(project, 'shop/db', '/srv/data/products', 'samovar');

// ../disks.slow.test.ts applies such plans.
test('a plan that replaces db keeps its disk, and shows one that leaves as a loss before it asks', () => {
  const before = project.state();
  db.bootCommands = ['true'];
  delete db.disks.spare;
  project.write(settings);
  const { output } = project.hoplab('deploy', 'shop');
  expect(output).toMatch(
    /REPLACE[^]*shop\/db[^]*LOSS OF DATA: delete 1 data disk.*\s+shop\/db\/spare[^]*keep and attach shop\/db\/data[^]*not applied/,
  );
  expect(project.state()).toBe(before);
});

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
