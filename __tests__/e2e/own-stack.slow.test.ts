/* A Lab with servers and container groups, in two stacks of the user's own whose states are in S3. */
import { ownProject } from '../support/own-stack';
import { tracesOf } from '../support/pipeline';
import { example, job, MINUTES, succeeds, useSandbox } from '../support/project';

useSandbox();
const { observer, install, write, cdktf, hoplab } = ownProject();
const settings = { ...example(), tenants: { org1: { slot: 1, nodes: { web1: {} } } } };
const instances = () => tracesOf(observer, 'own').filter((id) => id.startsWith('i-'));
const ownVpcs = () =>
  observer
    .aws(['ec2', 'describeVpcs'])[0]
    .Vpcs.filter(({ CidrBlock }) => CidrBlock === '10.9.0.0/16')
    .map(({ VpcId }) => VpcId);

const APP = `
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { Vpc } from '@cdktf/provider-aws/lib/vpc';
import { App, S3Backend, TerraformOutput, TerraformStack } from 'cdktf';
import { defineLab, Lab } from 'hoplab';

const app = new App();
const [stack, clusterStack] = ['platform', 'jobs'].map((name) => {
  const stack = new TerraformStack(app, name);
  new S3Backend(stack, { bucket: 'own-state', key: name, region: 'us-east-1' });
  stack.addOverride('terraform.backend.s3.use_lockfile', true);
  return stack;
});
new AwsProvider(stack, 'aws', { region: 'us-east-1' });
new Vpc(stack, 'mine', { cidrBlock: '10.9.0.0/16' });
const lab = new Lab(stack, 'lab', { settings: defineLab('own', ${JSON.stringify(settings)}), clusterStack });
new TerraformOutput(clusterStack, 'namespace', { value: lab.tenant('org1').containerGroup.namespace });
app.synth();
`;

beforeAll(install, 5 * MINUTES);

test(
  'it deploys, enrols its node, and runs a job',
  async () => {
    observer.aws(['s3', 'createBucket', { Bucket: 'own-state' }]);
    write(APP);
    const { output } = succeeds(await hoplab('deploy', 'own', '--yes'));
    expect(output).toMatch(/namespace = "?own--org1/);
    expect(tracesOf(observer, 'own').join('\n')).toMatch(/puppet\S* web1[^]*octopus web1/i);
    expect(await job('own--org1', '--module', 'ping')).toMatchObject({ status: 'successful' });
  },
  15 * MINUTES,
);

test(
  'commands read the state through its backend',
  async () => {
    expect(succeeds(await hoplab('verify', 'own')).stdout).toContain('Lab own is verified');
    expect(succeeds(await hoplab('doctor', 'own')).stdout).toContain('the state of platform, deployed');
    expect(JSON.parse(succeeds(await hoplab('sweep', 'own', '--json')).stdout).things).toEqual([]);
  },
  5 * MINUTES,
);

test(
  "a lock on the user's backend stops a sweep until it is released",
  async () => {
    const Body = JSON.stringify({ ID: 'abc-123', Who: 'runner@ci', Created: '2027-01-01T10:00:00Z' });
    observer.aws(['s3', 'putObject', { Bucket: 'own-state', Key: 'platform.tflock', Body }]);
    expect(await hoplab('sweep', 'own', '--remove')).toMatchObject({
      status: 1,
      output: expect.stringContaining('platform is locked by runner@ci'),
    });
    expect(succeeds(await hoplab('state', 'unlock', 'own')).stdout).toContain('Released platform');
  },
  5 * MINUTES,
);

test(
  "recreate replaces every host, and none of the user's resources",
  async () => {
    const [before, vpcs] = [instances(), ownVpcs()];
    expect(vpcs).toHaveLength(1);
    succeeds(await hoplab('recreate', 'own'));
    expect(instances().filter((id) => !before.includes(id))).toHaveLength(before.length);
    expect(ownVpcs()).toEqual(vpcs);
  },
  15 * MINUTES,
);

test(
  'the lab leaves a stack that stays, by the steps in the docs',
  async () => {
    const deploy = () => cdktf('deploy', 'platform', 'jobs', '--auto-approve');
    const without = (leaving) => APP.replace(/const lab = [^]*(?=app.synth)/, leaving);
    write(without(''));
    expect(await cdktf('deploy', 'platform', '--auto-approve')).toMatchObject({
      status: 1,
      output: expect.stringContaining('Provider configuration not present'),
    });

    write(APP.replace(JSON.stringify(settings.tenants), '{}').replace(/new TerraformOutput.*/, ''));
    succeeds(await deploy());
    expect(tracesOf(observer, 'own').join()).not.toMatch(/web1|own--org1/);

    write(without("new AwsProvider(stack, 'leaving', { alias: 'hoplab', region: 'us-east-1' });\n"));
    succeeds(await deploy());
    expect(tracesOf(observer, 'own')).toEqual([]);
    expect(ownVpcs()).toHaveLength(1);
  },
  20 * MINUTES,
);
