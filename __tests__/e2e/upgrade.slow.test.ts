import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { releaseFolder } from '../../bench/release';
import { LAB } from '../releases/frozen-state';
import {
  awxObjects,
  everything,
  job,
  makeProject,
  MINUTES,
  records,
  ROOT,
  succeeds,
  useSandbox,
} from '../support/project';

// The tests of this file are the life of one lab, in order. They need the release's commit in the checkout's history.
const RELEASE = { version: '0.1.0' };

jest.setTimeout(15 * MINUTES);
useSandbox();

const project = makeProject(LAB, { confined: true });
const standing = () => ({
  aws: everything(project),
  puppet: records().puppet,
  octopus: records().octopus.map(({ name, thumbprint }) => ({ name, thumbprint })),
  awx: awxObjects(project).filter(({ name }) => name.startsWith(LAB)),
});
let released, empty, before;

test('the release deploys the lab', async () => {
  empty = everything(project);
  released = await releaseFolder();
  project.write(readFileSync(join(ROOT, '__tests__', 'releases', RELEASE.version, `${LAB}.yaml`), 'utf8'));
  const app = `node ${join(released, 'scripts', 'start.js')} ${join(released, 'main.ts')}`;
  succeeds(project.exec(['npx', 'cdktf', 'deploy', `${LAB}_*`, '--auto-approve', '--app', app]));
  expect(project.state()).toContain('"revision": 1');
  before = standing();
});

test("today's commands work on it before the upgrade", () => {
  expect(project.verify()).toMatchObject({ status: 0, failures: [] });
});

test("under the release's IAM policy, the upgrade stops before it changes anything", () => {
  const state = project.state();
  const { status, output } = project.deploy({ policy: join(released, 'docs', 'iam-policy.json') });
  expect(status).not.toBe(0);
  expect(output).toMatch(/permissions for DNS Firewall[^]*doctor old --policy/);
  expect([project.state(), standing()]).toEqual([state, before]);
});

test("under today's policy, the upgrade replaces no host, fires no hook, and pushes the new settings", async () => {
  const { output } = succeeds(project.deploy());
  expect(output).toContain(`Lab ${LAB} is verified`);
  expect(output).not.toMatch(/removed the certificate|Octopus: deleted/);
  const after = standing();
  expect(after).toMatchObject({ puppet: before.puppet, octopus: before.octopus });
  const { 'allow-from': allowFrom, runners } = project.lab().manifest.groupIds;
  const firewall = after.aws.filter((name) => name.startsWith(`hoplab-${LAB}`));
  expect(firewall).toContain(`hoplab-${LAB}`);
  expect(after.aws).toEqual([...before.aws, allowFrom, runners, ...firewall].sort());
  // Job templates refer to these by id. Only each tenant's cluster credential is made anew.
  const gone = before.awx.filter(({ id }) => !after.awx.some((object) => object.id === id));
  expect(gone).toMatchObject([{ type: 'credential' }, { type: 'credential' }]);
  expect(project.ssh('web1', 'sudo curl -sm 20 https://example.com').stdout).toContain('example.com');
  expect(await job(`${LAB}--org1`, '--module', 'ping')).toMatchObject({ status: 'successful' });
});

test('a further deploy changes nothing', () => {
  expect(
    succeeds(project.deploy()).output.match(/Resources: \d+ added, \d+ changed, \d+ destroyed/g),
  ).toEqual(Array(2).fill('Resources: 0 added, 0 changed, 0 destroyed'));
});

test('a destroy leaves nothing', () => {
  succeeds(project.destroy());
  expect(everything(project)).toEqual(empty);
  expect(records()).toEqual({ puppet: [], puppetdb: [], octopus: [] });
});
