import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Instance } from '@cdktf/provider-aws/lib/instance';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import { TlsProvider } from '@cdktf/provider-tls/lib/provider';
import { App, S3Backend, TerraformOutput, TerraformStack, TerraformVariable } from 'cdktf';
import { addLab, defineLab, Lab, loadEnvironment } from '../../index';
import { keepLabId } from '../../lib/lab/state/lab-id';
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
    expect(Object.keys({ ...lab.tenant('shop') })).toContain('chain');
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
    [{ allowedAccountIds: ['111111111111'] }, 'Set account to one of them'],
    [{ allowedAccountIds: ['111111111111'] }, 'Set account to one of them', { account: '222222222222' }],
    [{ forbiddenAccountIds: ['222222222222'] }, 'Set account to one of them', { account: '222222222222' }],
    [{ alias: 'production' }, 'provider that has no alias'],
  ])('is refused if the steps could not follow it: %j', (config, message, more = {}) => {
    const { stack, synth } = project(config);
    new Lab(stack, 'lab', { settings: settingsOf(more) });
    expect(synth).toThrow(message);
  });

  test("widens neither the lab's account nor its region, and may hold tokens", () => {
    const { stack, synth } = project({ allowedAccountIds: ['111111111111', '222222222222'] });
    stack.node.findChild('aws').region = new TerraformVariable(stack, 'region', {}).stringValue;
    new Lab(stack, 'lab', { settings: settingsOf({ account: '222222222222' }) });
    expect(synth().provider.aws[1]).toMatchObject({
      region: 'us-east-1',
      allowed_account_ids: ['222222222222'],
    });
  });
});

test("only a resource that may be in the lab's VPC comes to depend on the lab", () => {
  const { stack, synth } = project();
  new Instance(stack, 'earlier', {});
  const lab = new Lab(stack, 'lab', { settings: settingsOf() });
  new Instance(stack, 'apart', { lifecycle: { createBeforeDestroy: true } });
  new Instance(stack, 'inside', { subnetId: lab.tenant('shop').nodeSubnetId });
  const { earlier, apart, inside } = synth().resource.aws_instance;
  expect([earlier, apart, inside].map((each) => each.depends_on)).toEqual([
    undefined,
    undefined,
    ['terraform_data.blockers'],
  ]);
});

test('settings that did not come from defineLab are refused', () => {
  for (const settings of [undefined, { region: 'us-east-1' }])
    expect(() => new Lab(project().stack, 'lab', { settings })).toThrow('defineLab');
});

test("a namesake in hoplab's own stacks is refused", () => {
  const { app, stack, synth } = project();
  new Lab(stack, 'lab', { settings: settingsOf() });
  addLab(app, settingsOf());
  expect(synth).toThrow('dev_lab holds a lab named dev too');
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

  test("the code's settings before a file of the same name, unless they came from that file", () => {
    const folder = mkdtempSync(join(scratch, 'files-'));
    const writeFile = (domain) =>
      writeFileSync(join(folder, 'dev.yaml'), `{ region: us-east-1, admitRunner: true, domain: ${domain} }`);
    const env = jest.replaceProperty(process, 'env', { ...process.env, HOPLAB_ENVIRONMENTS: folder });
    const domains = [settingsOf, () => loadEnvironment('dev')].map((settings) => {
      writeFile('before.example');
      const { stack, synth } = project();
      new Lab(stack, 'lab', { settings: settings() });
      synth();
      writeFile('after.example');
      return findSettings('dev').domain;
    });
    expect(() => findSettings('dve')).toThrow('Did you mean "dev"?');
    env.restore();
    expect(domains).toEqual(['lab.internal', 'after.example']);
  });

  test("no id of another workspace's lab, so that sweep takes nothing of it for a stray", async () => {
    const ids = [];
    for (const workspace of ['staging', 'production', '', 'staging']) {
      process.env.TF_WORKSPACE = workspace;
      const { stack, synth } = project();
      new Lab(stack, 'lab', { settings: settingsOf() });
      synth();
      ids.push(await keepLabId('dev', 'local', {}));
    }
    delete process.env.TF_WORKSPACE;
    expect(new Set(ids).size).toBe(3);
    expect(ids[3]).toBe(ids[0]);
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
