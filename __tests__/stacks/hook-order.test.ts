import { Aspects, TerraformHclModule, TerraformLocal, TerraformResource, Testing } from 'cdktf';
import { parseEnvironment } from '../../lib/environment';
import { addLab } from '../../stacks';
import { SERVERS, yamlOf } from '../support/plans';
import '../support/synth';

const VERIFY = 'terraform_data.verify';
const EARLY = { lifecycle: { createBeforeDestroy: true } };

function resource(stack, name, settings = {}, overrides = {}) {
  const block = new TerraformResource(stack, name, { terraformResourceType: 'terraform_data', ...settings });
  for (const [path, value] of Object.entries(overrides)) block.addOverride(path, value);
  return block;
}

function synthWith(extend, settings = SERVERS) {
  const stacks = addLab(Testing.app(), parseEnvironment('dev', yamlOf(settings)));
  extend(stacks.lab, stacks.cluster);
  return [stacks.lab, stacks.cluster].map((stack) => JSON.parse(Testing.synth(stack)));
}

const WAYS = {
  'lifecycle and depends_on': (lab) => resource(lab, 'mine', EARLY, { depends_on: [VERIFY] }),
  'an override and a reference': (lab) =>
    resource(lab, 'mine', {}, { 'lifecycle.create_before_destroy': true, input: `\${${VERIFY}["lab"].id}` }),
  "an override of the stack's": (lab) => {
    resource(lab, 'mine', {}, { depends_on: ['terraform_data.enrol'] });
    lab.addOverride('resource.terraform_data.mine.lifecycle', [{ create_before_destroy: 'true' }]);
  },
  'an aspect, by way of a local and another resource': (lab) => {
    const between = resource(lab, 'between', {}, { depends_on: [VERIFY] });
    const local = new TerraformLocal(lab, 'passed_on', between.getStringAttribute('id'));
    const mine = resource(lab, 'mine', {}, { input: local.asString });
    Aspects.of(lab).add({ visit: (node) => node === mine && (mine.lifecycle = EARLY.lifecycle) });
  },
};

test.each(Object.keys(WAYS))('create_before_destroy behind the steps is refused, if set by %s', (way) => {
  expect(() => synthWith(WAYS[way])).toThrow(
    /terraform_data\.mine has create_before_destroy[^]*mine -> .* -> terraform_data\.deregister\n {2}Remedy/,
  );
});

test('so is the setting on a hook itself, in the cluster stack, and a module that could hold it', () => {
  const onHook = (lab) =>
    lab.addOverride('resource.terraform_data.deregister.lifecycle.create_before_destroy', true);
  expect(() => synthWith(onHook)).toThrow('skip the destroy hook terraform_data.deregister');
  const inCluster = (_, cluster) =>
    resource(cluster, 'mine', EARLY, { depends_on: ['terraform_data.sync_awx'] });
  expect(() => synthWith(inCluster)).toThrow('skip the destroy hook terraform_data.remove_from_awx');
  const module = (lab) =>
    new TerraformHclModule(lab, 'mine', { source: 'a/b/c' }).addOverride('depends_on', [VERIFY]);
  expect(() => synthWith(module)).toThrow('module.mine may hold a resource with create_before_destroy');
});

test('it is allowed where it reaches no hook that has work to do', () => {
  const onNetwork = (lab) => resource(lab, 'mine', EARLY, { input: lab.network.vpc.id });
  for (const [lab] of [synthWith(onNetwork), synthWith(WAYS['lifecycle and depends_on'], {})])
    expect(lab.resource.terraform_data.mine.lifecycle).toEqual({ create_before_destroy: true });
});
