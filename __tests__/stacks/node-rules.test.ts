// node-rules.slow.test.ts applies such edits with real Terraform.
import { mapValues, omit } from 'es-toolkit';
import { rulesOf } from '../../lib/model/plan/rules';
import { planOf } from '../support/plans';
import { synth } from '../support/synth';

const settings = (rules, count = 2) => ({
  tenants: { shop: { slot: 1, nodes: { web: { count }, db: {} }, internalPorts: [7000], rules } },
});
const RULE = { from: 'web', to: 'db', ports: ['9000-9010'] };
const OTHER = { from: 'db', to: 'web', ports: [8125], protocol: 'udp' };
const [without, withOne] = [[], [RULE]].map((rules) => synth(settings(rules)).lab);

test('a rule changes nothing of a host but its list of groups, which AWS changes in place', () => {
  const hosts = ({ resource, locals }) => [
    resource.aws_instance,
    mapValues(locals.host_specs, (spec) => omit(spec, ['groups'])),
    Object.entries(locals).filter(([name]) => name.includes('user_data')),
  ];
  expect(hosts(without)[2]).not.toEqual([]);
  expect(hosts(withOne)).toEqual(hosts(without));
  expect(withOne.locals.host_specs['shop/web2'].groups).toEqual(['shop/nodes', 'shop/nodes/web']);
});

test('a new rule or a larger count leaves the other rules as they are', () => {
  const specs = withOne.locals.node_rule_specs;
  expect(Object.keys(specs).sort()).toEqual([
    'shop/nodes/db ingress tcp 9000-9010 shop/nodes/web',
    'shop/nodes/web egress tcp 9000-9010 shop/nodes/db',
  ]);
  expect(synth(settings([OTHER, RULE], 3)).lab.locals.node_rule_specs).toMatchObject(specs);
});

test("each rule's group has a hook that runs before it is deleted, in a block that outlasts the last rule", () => {
  expect(Object.keys(withOne.locals.rule_groups)).toEqual(['shop/nodes/db', 'shop/nodes/web']);
  for (const { resource } of [without, withOne]) {
    const { depends_on: after, provisioner } = resource.terraform_data.leave_groups;
    expect(after).toContain('aws_security_group.groups');
    expect(provisioner).toMatchObject([{ 'local-exec': { when: 'destroy' } }]);
  }
});

test("only a rule's group sheds the rules added by hand before it is deleted", () => {
  const specs = withOne.locals.group_specs;
  expect(withOne.resource.aws_security_group.groups.revoke_rules_on_delete).toBe(
    '${each.value.ingress == null}',
  );
  expect(Object.keys(specs).filter((id) => specs[id].ingress === '${null}')).toEqual([
    'shop/nodes/db',
    'shop/nodes/web',
  ]);
});

test("internalPorts opens TCP among all the tenant's nodes, with or without rules", () => {
  const [before, after] = [[], [RULE]].map((rules) => rulesOf(planOf(settings(rules)))['shop/nodes']);
  const internal = expect.objectContaining({ protocol: 'tcp', port: 7000, peer: { cidr: '10.0.129.0/24' } });
  expect(after).toEqual(before);
  expect(after.ingress).toContainEqual(internal);
  expect(after.egress).toContainEqual(internal);
});
