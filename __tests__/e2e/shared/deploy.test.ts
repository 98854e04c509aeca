import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { everything, MINUTES, succeeds } from '../../support/project';
import { unbootedRunner } from '../../support/unbooted';

// Two instances in one checkout, whose first deploys are cut off. ../deploy.slow.test.ts cuts off one whose hosts boot.
jest.setTimeout(10 * MINUTES);

const [STOPPED, KILLED] = ['cut--stopped', 'cut--killed'];
const runner = unbootedRunner([STOPPED, KILLED], { tenants: 1, nodes: 1 });
const instancesOf = (lab) => everything(runner, lab).filter((id) => id.startsWith('i-'));
const both = (action, env = {}) =>
  Promise.all(
    [STOPPED, KILLED].map(async (lab) => succeeds(await runner.run([action, lab, '--yes'], { env })).output),
  );

test('Ctrl-C, even twice, stops a deploy with no lock left', async () => {
  const run = await runner.untilHoplab(['deploy', STOPPED, '--yes'], /hosts: started/);
  void run.kill('SIGINT');
  const { status, output } = await run.kill('SIGINT');
  expect([status, output.trim().split('\n').at(-1)]).toEqual([
    1,
    `The deploy of ${STOPPED} was stopped. To finish it, run: npx hoplab deploy ${STOPPED}`,
  ]);
  expect(readdirSync(join(runner.home, 'state')).filter((name) => name.includes('lock'))).toEqual([]);
  expect(readdirSync(join(runner.home, 'plans', STOPPED))).toEqual(['.gitignore']);
});

test('both are then finished side by side, and what a killed run did not record is removed first', async () => {
  await (await runner.untilHoplab(['deploy', KILLED, '--yes'], /hosts: started/)).kill('SIGKILL');
  const [{ Vpcs }] = runner.aws([
    'ec2',
    'describeVpcs',
    { Filters: [{ Name: 'tag:hoplab:lab', Values: [KILLED] }] },
  ]);
  // As a launch would be whose answer came too late, whatever the kill itself has left.
  const TagSpecifications = [{ ResourceType: 'security-group', Tags: Vpcs[0].Tags }];
  const stray = { GroupName: 'stray', Description: 'x', VpcId: Vpcs[0].VpcId, TagSpecifications };
  const [{ GroupId }] = runner.aws(['ec2', 'createSecurityGroup', stray]);

  const [, killed] = await both('deploy');
  expect(killed).toMatch(
    new RegExp(`Not recorded +remove[^]*${GroupId}[^]*Add 3 hosts[^]*Lab ${KILLED} was deployed`),
  );
  expect(everything(runner, KILLED)).not.toContain(GroupId);
  expect([STOPPED, KILLED].map((lab) => instancesOf(lab).length)).toEqual([3, 3]);
});

test('OpenTofu destroys both, also after a kill that left a state empty', async () => {
  // As a kill does between Terraform's emptying of the file and its write.
  const state = join(runner.home, 'state', 'cut_killed_lab.tfstate');
  await (await runner.untilHoplab(['destroy', KILLED, '--yes'], /hosts: started/)).kill('SIGKILL');
  writeFileSync(state, '');
  const [, killed] = await both('destroy', { TERRAFORM_BINARY_NAME: 'tofu' });
  expect(killed).toContain('restored from its backup');
  expect([...everything(runner, STOPPED), ...everything(runner, KILLED)]).toEqual([]);
  expect(readdirSync(join(runner.home, 'cdktf.out', 'stacks'))).toEqual([]);
  expect(existsSync(join(runner.home, 'plans', KILLED))).toBe(false);
});
