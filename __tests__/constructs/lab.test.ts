import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Instance } from '@cdktf/provider-aws/lib/instance';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import { TlsProvider } from '@cdktf/provider-tls/lib/provider';
import { App, S3Backend, TerraformOutput, TerraformStack } from 'cdktf';
import { addLab, defineLab, Lab } from '../../index';
import { expectedAccount } from '../../lib/lab/state/location';
import { findSettings, labNames } from '../../lib/lab/state/settings';
import { cdktfCommand, stackState } from '../../lib/lab/state/stacks';
import { scratchFolder } from '../support/folders';
import '../support/synth';

const scratch = scratchFolder();
process.env.HOPLAB_ENVIRONMENTS = join(scratch, 'no-such-folder');
process.env.HOPLAB_HOME = join(scratch, 'home');

const TENANTS = { shop: { slot: 1, jumphosts: 2, nodes: { web1: {} } }, bare: { slot: 2 } };
const settingsOf = (more = {}) =>
  defineLab('dev', { region: 'us-east-1', allowFrom: ['198.51.100.7'], tenants: TENANTS, ...more });

/** An app with the stack `mine`. Commands look for its output where they would in a project. */
function project(provider = { region: 'us-east-1' }) {
  const outdir = (process.env.CDKTF_OUTDIR = mkdtempSync(join(scratch, 'out-')));
  const app = new App({ outdir });
  const stack = new TerraformStack(app, 'mine');
  new AwsProvider(stack, 'aws', provider);
  const read = (name = 'mine') =>
    JSON.parse(readFileSync(join(outdir, 'stacks', name, 'cdk.tf.json'), 'utf8'));
  return { app, stack, outdir, read, synth: () => (app.synth(), read()) };
}

describe('tokens', () => {
  const { app, stack, synth, read } = project();
  const lab = new Lab(stack, 'lab', { settings: settingsOf() });
  const value = {
    vpc: lab.vpcId,
    proxy: lab.proxy.privateIp,
    hops: lab.tenant('shop').chain.hops.map(({ publicIp }) => publicIp),
    subnet: lab.tenant('shop').nodeSubnetId,
    node: lab.node('shop/web1').instanceId,
    group: lab.node('shop/web1').securityGroupId,
  };
  new TerraformOutput(stack, 'all', { value });
  new TerraformOutput(new TerraformStack(app, 'other'), 'all', { value: Object.values(value).flat() });

  test("name the lab's blocks, in its stack and from another", () => {
    expect(synth().output.all.value).toEqual({
      vpc: '${aws_vpc.lab.id}',
      proxy: '${local.instance_facts["proxy"].address}',
      hops: ['hop1', 'hop2'].map((hop) => `\${local.instance_facts["shop/${hop}"].publicAddress}`),
      subnet: '${aws_subnet.subnets["shop/nodes"].id}',
      node: '${local.instance_facts["shop/web1"].id}',
      group: '${aws_security_group.groups["shop/nodes"].id}',
    });
    const remote = expect.stringContaining('data.terraform_remote_state.');
    expect(read('other').output.all.value).toEqual(Array(7).fill(remote));
  });

  test('are refused for what the lab does not have', () => {
    expect(() => lab.node('shop/wbe1')).toThrow('no host "shop/wbe1". Did you mean "shop/web1"?');
    expect(() => lab.tenant('shpo')).toThrow('no tenant "shpo". Did you mean "shop"?');
    expect(() => lab.tenant('constructor')).toThrow('no tenant "constructor"');
    expect(() => lab.tenant('shop').containerGroup).toThrow('Add a cluster section');
    const noProxy = new Lab(project().stack, 'lab', {
      settings: settingsOf({ egress: 'ipv6' }),
    });
    expect(() => noProxy.proxy).toThrow('has no proxy');
  });

  test('leave node what it is on every construct', () => {
    expect(lab.node.path).toBe('mine/lab');
    expect(stack.node.findAll()).toContain(lab.node.findChild('provider'));
  });
});

describe("the user's provider", () => {
  test("serves their resources as it is, and lends its settings to the lab's", () => {
    const { stack, synth } = project({
      region: 'us-east-1',
      maxRetries: 3,
      defaultTags: [{ tags: { team: 'a' } }],
    });
    const lab = new Lab(stack, 'lab', { settings: settingsOf() });
    new SecurityGroup(stack, 'database', { vpcId: lab.vpcId });
    new TlsProvider(stack, 'tls');
    const { provider, resource, data } = synth();
    expect(provider.aws).toEqual([
      { region: 'us-east-1', max_retries: 3, default_tags: [{ tags: { team: 'a' } }] },
      expect.objectContaining({ alias: 'hoplab', max_retries: 3 }),
    ]);
    expect(provider.tls).toHaveLength(1);
    const unaliased = Object.entries({ ...resource, ...data })
      .filter(([type]) => type.startsWith('aws_'))
      .flatMap(([, blocks]) => Object.keys(blocks).filter((name) => blocks[name].provider !== 'aws.hoplab'));
    expect(unaliased).toEqual(['database']);
  });

  test.each([
    [{ region: 'eu-west-1' }, "is for eu-west-1, but the lab's region is us-east-1"],
    [{ assumeRole: [{ roleArn: 'arn:aws:iam::123456789012:role/a' }] }, 'Set aws.role to it'],
  ])('is refused if the steps could not follow it: %j', (config, message) => {
    const { stack, synth } = project(config);
    new Lab(stack, 'lab', { settings: settingsOf() });
    expect(synth).toThrow(message);
  });
});

test('a resource from before the lab does not come to depend on it', () => {
  const { stack, synth } = project();
  new Instance(stack, 'earlier', {});
  new Lab(stack, 'lab', { settings: settingsOf() });
  expect(synth().resource.aws_instance.earlier.depends_on).toBeUndefined();
});

test('a resource that would make Terraform skip a hook is refused', () => {
  const { stack, synth } = project();
  new Lab(stack, 'lab', { settings: settingsOf() });
  new Instance(stack, 'later', { lifecycle: { createBeforeDestroy: true } }).addOverride('depends_on', [
    'terraform_data.preflight',
  ]);
  expect(synth).toThrow('would make Terraform skip the destroy hook');
});

test.each([
  [{ state: 's3://my-bucket' }, 'Take "state" out of its settings'],
  [{ cluster: {} }, 'Pass a second stack as clusterStack'],
])('the settings %j are refused', (more, message) => {
  expect(() => new Lab(project().stack, 'lab', { settings: settingsOf(more) })).toThrow(message);
});

test('a second lab in one stack is refused', () => {
  const { stack } = project();
  new Lab(stack, 'one', { settings: settingsOf() });
  expect(() => new Lab(stack, 'two', { settings: settingsOf() })).toThrow(
    'put a second lab in a stack of its own',
  );
});

describe('after a synthesis, commands find', () => {
  test('the settings, and the state of each stack in its own backend', () => {
    const { app, stack, synth, read, outdir } = project();
    const clusterStack = new TerraformStack(app, 'jobs');
    const settings = settingsOf({ cluster: {} });
    const lab = new Lab(stack, 'lab', { settings, clusterStack });
    new S3Backend(clusterStack, { bucket: 'my-bucket', key: 'jobs', region: 'us-east-1' });
    new TerraformOutput(clusterStack, 'group', { value: lab.tenant('shop').containerGroup });
    synth();
    expect(read('jobs').output.group.value).toEqual({
      name: 'dev--shop',
      namespace: '${kubernetes_namespace_v1.namespaces["shop"].metadata[0].name}',
      serviceAccount: 'awx',
    });
    expect(labNames()).toEqual(['dev']);
    expect(findSettings('dev')).toEqual(settings);
    expect([stackState('dev', 'lab'), stackState('dev', 'cluster')]).toEqual([
      { kind: 'file', stack: 'mine', path: join(process.cwd(), 'terraform.mine.tfstate') },
      { kind: 'backend', stack: 'jobs', folder: join(outdir, 'stacks', 'jobs') },
    ]);
    expect(cdktfCommand('destroy', 'dev')).toBe('npx cdktf destroy mine jobs');
  });

  test("that the stack's other resources are in another account, such as a real one during a rehearsal", () => {
    const { stack, synth } = project();
    new Lab(stack, 'lab', { settings: settingsOf() });
    synth();
    const instances = [{ attributes: { arn: 'arn:aws:sqs:eu-west-1:111111111111:queue' } }];
    const resources = [{ type: 'aws_sqs_queue', name: 'mine', provider: 'provider["aws"]', instances }];
    expect(expectedAccount({ lab: 'dev', region: 'us-east-1' }, { resources })).toBe('111111111111');
  });

  test('the bucket of a lab that addLab made from code', () => {
    const { app } = project();
    addLab(app, settingsOf({ state: 's3://my-bucket' }));
    app.synth();
    expect(stackState('dev', 'lab')).toMatchObject({ kind: 'object', key: 'hoplab/dev_lab.tfstate' });
  });

  test('that two stacks hold a lab of one name', () => {
    const { app, stack } = project();
    for (const each of [stack, new TerraformStack(app, 'twin')])
      new Lab(each, 'lab', { settings: settingsOf() });
    app.synth();
    expect(() => findSettings('dev')).toThrow('mine and twin both hold a lab named dev');
  });
});
