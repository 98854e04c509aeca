import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXAMPLE, ownProject } from '../../support/own-stack';
import { everything, MINUTES, ROOT, succeeds } from '../../support/project';

const { cwd, observer, install, write, cdktf, hoplab } = ownProject();
const stateFile = join(cwd, 'terraform.platform.tfstate');
const outputs = () => JSON.parse(readFileSync(stateFile, 'utf8')).outputs;

const groupsNamed = (name) =>
  observer.aws(['ec2', 'describeSecurityGroups', { Filters: [{ Name: 'group-name', Values: [name] }] }])[0]
    .SecurityGroups;
const instance = () =>
  observer.aws(['ec2', 'describeInstances', { InstanceIds: [outputs().web_instance.value] }])[0]
    .Reservations[0].Instances[0];
const tagsOf = ({ Tags }) => Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]));

beforeAll(install, 5 * MINUTES);

test('the example has under 30 lines, and the docs show it as it is', () => {
  expect(readFileSync(join(ROOT, 'docs/package.md'), 'utf8')).toContain(EXAMPLE);
  expect(EXAMPLE.split('\n').length).toBeLessThan(30);
});

test(
  "it deploys a lab beside a resource of its own, which does not get the lab's tags",
  async () => {
    write(EXAMPLE);
    const { output } = succeeds(await cdktf('deploy', '--auto-approve'));
    expect(output).toContain('shop/web1: set up');
    expect(output).toContain('Lab demo is verified');
    const [[group], web] = [groupsNamed('demo-database'), instance()];
    expect(group.IpPermissions[0].IpRanges[0].CidrIp).toBe(`${web.PrivateIpAddress}/32`);
    expect(tagsOf(group)).toEqual({ team: 'platform' });
    expect(tagsOf(web)).toMatchObject({ team: 'platform', 'hoplab:lab': 'demo' });
    expect(statSync(stateFile).mode & 0o777).toBe(0o600);
  },
  10 * MINUTES,
);

test(
  "hoplab's commands find the lab",
  async () => {
    expect(succeeds(await hoplab('verify', 'demo')).stdout).toMatch(/Lab demo is verified: [1-9]\d+ checks/);
    expect(succeeds(await hoplab('ssh', 'demo', 'web1', '--', 'hostname')).stdout).toMatch(/^web1\b/);
    expect(succeeds(await hoplab('check')).stdout).toMatch(/demo[^]*web1[^]*\$\d+/);
    expect(JSON.parse(succeeds(await hoplab('sweep', 'demo', '--json')).stdout)).toMatchObject({
      things: [],
      failures: [],
    });
  },
  5 * MINUTES,
);

test(
  "hoplab deploy finds nothing to change after cdktf, and hoplab destroy spares the stack's other resources",
  async () => {
    expect(succeeds(await hoplab('deploy', 'demo')).stdout).toContain('Lab demo is up to date');
    expect(await hoplab('destroy', 'demo', '--yes')).toMatchObject({
      status: 2,
      output: expect.stringMatching(/nothing was removed.*npx cdktf destroy platform/),
    });
  },
  5 * MINUTES,
);

test('a sweep that misses the stack takes nothing of its lab for a stray', () => {
  const folder = join(cwd, 'files');
  mkdirSync(folder);
  writeFileSync(join(folder, 'demo.yaml'), 'region: us-east-1\nallowFrom: [198.51.100.7]\n');
  const elsewhere = ['CDKTF_OUTPUT=nowhere', `HOPLAB_ENVIRONMENTS=${folder}`];
  const sweep = ['node', 'node_modules/hoplab/scripts/hoplab.js', 'sweep', 'demo', '--json'];
  const { things } = JSON.parse(observer.exec(['env', ...elsewhere, ...sweep], { cwd }).stdout);
  expect(things.filter(({ kind }) => kind === 'VPC')).toMatchObject([{ status: 'namesake' }]);
  expect(things.filter(({ status }) => status === 'stray')).toEqual([]);
});

test(
  'a change of tags sets up no host again',
  async () => {
    write(EXAMPLE.replace('  tenants:', "  tags: { owner: 'blue' },\n  tenants:"));
    const { output } = succeeds(await cdktf('deploy', '--auto-approve'));
    expect(tagsOf(instance()).owner).toBe('blue');
    expect(output).toContain('Lab demo is verified');
    expect(output).not.toMatch(/configure_\w+\[.*(replaced|Creating)|: set up|squid is serving/);
  },
  10 * MINUTES,
);

test(
  'a destroy leaves nothing',
  async () => {
    expect(everything(observer, 'demo')).not.toEqual([]);
    succeeds(await cdktf('destroy', '--auto-approve'));
    expect([...everything(observer, 'demo'), ...groupsNamed('demo-database')]).toEqual([]);
    expect(await hoplab('verify', 'demo')).toMatchObject({
      status: 2,
      output: expect.stringContaining('npx hoplab deploy demo'),
    });
  },
  10 * MINUTES,
);
