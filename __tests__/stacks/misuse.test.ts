import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Vpc } from '@cdktf/provider-aws/lib/vpc';
import { App, TerraformLocal, TerraformOutput, TerraformProvider, TerraformStack, Testing } from 'cdktf';
import { Construct } from 'constructs';
import { local } from '../../constructs/hcl';
import { addLab, buildPlan, ClusterStack, LabStack, parseEnvironment, PrivateVpc } from '../../index';
import { lockedProviders } from '../../lib/clients/terraform/lock-file';
import { scratchFolder } from '../support/folders';
import { planOf, yamlOf } from '../support/plans';
import '../support/synth';

const outdir = scratchFolder();
const environmentOf = (settings) => parseEnvironment('dev', yamlOf(settings));
const emptyStack = () => new TerraformStack(Testing.app(), 'mine');

describe('a fixed name', () => {
  test('cannot be used by a second PrivateVpc, except in another stack', () => {
    const stack = emptyStack();
    new PrivateVpc(stack, 'one', { plan: planOf() });
    new PrivateVpc(new TerraformStack(stack.node.scope, 'other'), 'one', { plan: planOf() });
    expect(() => new PrivateVpc(stack, 'two', { plan: planOf({ cidr: '10.9.0.0/16' }) })).toThrow(
      /mine\/two\/layout would overwrite mine\/one\/layout/,
    );
  });

  test('cannot be used by a second local', () => {
    const stack = emptyStack();
    local(new Construct(stack, 'one'), 'names', 1);
    expect(() => local(new Construct(stack, 'two'), 'names', 2)).toThrow('both are local.names');
  });

  test.each([
    ['aws_vpc.lab', (stack) => new Vpc(stack, 'lab', {})],
    ['local.subnet_specs', (stack) => new TerraformLocal(stack, 'subnet_specs', {})],
  ])("cannot be used by a user's own %s", (address, add) => {
    const app = new App({ outdir });
    add(addLab(app, environmentOf()).lab);
    expect(() => app.synth()).toThrow(`both are ${address}`);
  });
});

describe.each([
  ['aws_subnet.subnets', (lab, id) => lab.network.subnetId(id)],
  ['aws_security_group.groups', (lab, id) => lab.firewall.groupId(id)],
])('an id from %s', (block, idOf) => {
  test("reaches another stack through the lab's state", () => {
    const app = new App({ outdir });
    const { lab } = addLab(app, environmentOf());
    new TerraformOutput(new TerraformStack(app, 'mine'), 'id', { value: idOf(lab, 'org1/nodes') });
    app.synth();
    const outputsOf = (stack) =>
      JSON.parse(readFileSync(join(outdir, 'stacks', stack, 'cdk.tf.json'), 'utf8')).output;
    const { value } = outputsOf('mine').id;
    expect(value).toMatch(/^\$\{data\.terraform_remote_state\.[\w-]+\.outputs\.[\w-]+\}$/);
    expect(outputsOf('dev_lab')[/([\w-]+)\}$/.exec(value)[1]].value).toBe(`\${${block}["org1/nodes"].id}`);
  });

  test('is refused if it is misspelt', () => {
    const { lab } = addLab(Testing.app(), environmentOf());
    expect(() => idOf(lab, 'org1/nodse')).toThrow('"org1/nodse". Did you mean "org1/nodes"?');
  });
});

test("the manifest's values reach another stack too, and a misspelt host is refused", () => {
  const app = new App({ outdir });
  const { manifest } = addLab(app, environmentOf()).lab;
  const value = [
    manifest.instanceId('org1/web1'),
    manifest.publicAddress('proxy'),
    manifest.entryAddresses(),
  ];
  new TerraformOutput(new TerraformStack(app, 'mine'), 'facts', { value });
  app.synth();
  const { output } = JSON.parse(readFileSync(join(outdir, 'stacks', 'mine', 'cdk.tf.json'), 'utf8'));
  expect(output.facts.value).toEqual(Array(3).fill(expect.stringContaining('data.terraform_remote_state.')));
  expect(() => manifest.instanceId('org1/wbe1')).toThrow('Did you mean "org1/web1"?');
});

describe('settings that were edited after their checks', () => {
  const REFUSAL = /"dev" were changed after they were checked.*defineLab/;
  function withSharedSlot() {
    const environment = environmentOf();
    const { org1, org2 } = environment.tenants;
    return { ...environment, tenants: { org1, org2: { ...org2, slot: org1.slot } } };
  }

  test('are refused by addLab', () => {
    expect(() => addLab(Testing.app(), withSharedSlot())).toThrow(REFUSAL);
  });

  test('are refused if they were edited in place', () => {
    const environment = environmentOf();
    environment.tenants.org2.slot = 1;
    expect(() => addLab(Testing.app(), environment)).toThrow(REFUSAL);
  });

  test('are refused by both stacks, as is an edited Plan', () => {
    for (const plan of [buildPlan(withSharedSlot()), { ...planOf(), cidr: '10.77.0.0/24' }]) {
      expect(() => new LabStack(Testing.app(), { plan })).toThrow(REFUSAL);
      const app = Testing.app();
      const lab = new LabStack(app, { plan: planOf() });
      expect(() => new ClusterStack(app, { plan, lab })).toThrow(REFUSAL);
    }
  });

  test('do not include an unchanged copy', () => {
    expect(addLab(Testing.app(), { ...environmentOf() }).lab.node.id).toBe('dev_lab');
  });
});

test('HCL output is refused, since Terraform could not read it', () => {
  const env = jest.replaceProperty(process, 'env', { ...process.env, SYNTH_HCL_OUTPUT: 'true' });
  const app = new App({ outdir });
  addLab(app, environmentOf());
  env.restore();
  expect(() => app.synth()).toThrow(/dev_lab: .* without --hcl/);
});

test("a user's provider with no exact version stays out of the lock file", () => {
  const app = new App({ outdir: join(outdir, 'versionless') });
  const { lab } = addLab(app, environmentOf());
  class Kubernetes extends TerraformProvider {}
  new Kubernetes(lab, 'mine', { terraformResourceType: 'kubernetes' });
  app.synth();
  const locked = lockedProviders(join(app.outdir, 'stacks', 'dev_lab'));
  expect(locked.map(({ address }) => address.split('/').at(-1)).sort()).toEqual([
    'aws',
    'external',
    'random',
    'tls',
  ]);
});
